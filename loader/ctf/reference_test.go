package ctf

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ctf/record"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// printed is an event as babeltrace2 prints it.
type printed struct {
	time   model.Time
	cpu    int
	name   string
	fields map[string]string
}

// printParser reads babeltrace2's values, and spells them as a row's are, but
// for a string's quotes and an enumeration's label.
type printParser struct{ rest string }

func (p *printParser) accept(text string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " ,"), text)
	return found
}

func (p *printParser) through(end string) (before string) {
	before, p.rest, _ = strings.Cut(p.rest, end)
	return before
}

// members adds a struct's fields under dotted names.
func (p *printParser) members(prefix string, into map[string]string) {
	for p.rest != "" && !p.accept("}") {
		if name := prefix + p.through(" = "); p.accept("{") {
			p.members(name+".", into)
		} else {
			into[name] = p.value()
		}
	}
}

func (p *printParser) value() string {
	var items []string
	switch {
	case p.accept("("):
		p.through("container = ")
		return p.through(" )")
	case p.accept("["):
		for p.rest != "" && !p.accept("]") {
			p.through(" = ")
			items = append(items, p.value())
		}
	case p.accept("{"):
		for p.rest != "" && !p.accept("}") {
			items = append(items, p.through(" = ")+"="+p.value())
		}
	case p.accept(`"`):
		var text []byte
		for ; p.rest[0] != '"'; p.rest = p.rest[1:] {
			b := p.rest[0]
			if b == '\\' {
				p.rest = p.rest[1:]
				b = cmp.Or(map[byte]byte{'n': '\n', 't': '\t'}[p.rest[0]], p.rest[0])
			}
			text = append(text, b)
		}
		p.rest = p.rest[1:]
		return string(text)
	default:
		return strings.ToLower(strings.TrimSuffix(p.through(" "), ","))
	}
	return "{" + strings.Join(items, ",") + "}"
}

func parseTime(text string) model.Time {
	n, _ := strconv.ParseInt(strings.Replace(text, ".", "", 1), 10, 64)
	return model.Time(n)
}

var discardWarning = regexp.MustCompile(`^WARNING: Tracer discarded (\d+) events? between \S+ and \[([\d.]+)\]`)

// parsePrinted also returns each count of discarded events, after its time.
func parsePrinted(text string) (events []printed, losses []string) {
	for line := range strings.Lines(text) {
		if match := discardWarning.FindStringSubmatch(line); match != nil {
			losses = append(losses, fmt.Sprint(parseTime(match[2]), " ", match[1]))
		}
		p := printParser{strings.TrimSpace(line)}
		if !p.accept("[") {
			continue
		}
		event, packet := printed{time: parseTime(p.through("] ")), name: p.through(": "), fields: map[string]string{}}, map[string]string{}
		for p.rest != "" {
			switch scope := p.through(" = {"); strings.TrimLeft(scope, ", ") {
			case "stream.packet.context":
				p.members("", packet)
			case "event.fields":
				p.members("", event.fields)
			default:
				p.members(record.ContextPrefix, event.fields)
			}
		}
		event.cpu, _ = strconv.Atoi(cmp.Or(packet["cpu_id"], event.fields["perf_cpu"]))
		events = append(events, event)
	}
	return events, losses
}

// agrees compares a value with its text, which may be in any base and has only
// six digits of a float.
func agrees(field model.Field, value model.Value, want string) bool {
	switch {
	case value.String() == want:
		return true
	case field.Type[0] == 'f':
		got, err := strconv.ParseFloat(value.String(), 64)
		return err == nil && strconv.FormatFloat(got, 'g', 6, 64) == want
	case value.Kind() == model.KindArray:
		items := strings.Split(strings.Trim(want, "{}"), ",")
		field.Type, _, _ = strings.Cut(field.Type, "[")
		for i, item := range items {
			if !agrees(field, value.Index(i), item) {
				return false
			}
		}
		return len(items) == value.Len()
	}
	width, _ := strconv.ParseUint(field.Type[1:], 10, 8)
	n, err := strconv.ParseUint(want, 0, 64)
	return err == nil && width > 0 && value.Kind() != model.KindNone && n == value.Uint()&(1<<width-1)
}

func requireSameAsPrinted(t *testing.T, l loaded, text string) {
	t.Helper()
	want, wantLosses := parsePrinted(text)
	got := l.events()
	require.NotEmpty(t, want)
	require.Equal(t, len(want), len(got))
	slices.SortStableFunc(want, func(a, b printed) int { return cmp.Or(cmp.Compare(a.time, b.time), a.cpu-b.cpu) })
	slices.SortStableFunc(got, func(a, b stream.Row) int { return cmp.Or(cmp.Compare(a.Time, b.Time), a.CPU-b.CPU) })
	earlier := map[[2]string]bool{}
	for i, row := range got {
		decoder := row.Type.Decoder
		same := row.Time == want[i].time && row.CPU == want[i].cpu && row.Type.FullName() == want[i].name && len(decoder.Fields()) == len(want[i].fields)
		for at, field := range decoder.Fields() {
			text, ok := want[i].fields[field.Name]
			value, key := decoder.Value(row.Payload, at), [2]string{row.Type.Name, field.Name + text}
			// For an empty string, babeltrace2 2.0.4 prints what the field held in an earlier event.
			isStale := value.Kind() == model.KindText && len(value.Bytes()) == 0 && earlier[key]
			same, earlier[key] = same && ok && (isStale || agrees(field, value, text)), true
		}
		if !same {
			t.Fatalf("want %v\ngot %d %d %s %s", want[i], row.Time, row.CPU, row.Type.FullName(), model.AppendRawFields(nil, decoder, row.Payload))
		}
	}
	var losses []string
	for _, row := range l.rows {
		if row.IsLoss() && row.Field("count").Uint() > 0 {
			losses = append(losses, fmt.Sprint(row.Time, " ", row.Field("count")))
		}
	}
	require.ElementsMatch(t, wantLosses, losses)
}

func TestTextIsWhatTheProgramWrote(t *testing.T) {
	var texts []string
	for _, row := range recorded(t, "ust").intact(t).rows {
		if row.Type.Name == "request_begin" {
			require.Equal(t, []string{"/index.html", "", `/a b/"c"`, "/héllo/世界"}[row.Field("id").Int()%4], row.Field("path").String())
		}
		texts = append(texts, strings.Split(row.Text(), " context.")[0])
	}
	require.Subset(t, texts, []string{
		"id=3 state=WAITING ON IO(2)", "id=0 state=FAILED(-1)", "id=6 state=5",
		"array={2,-2,4} sequence={2,-2} text_array=abcdefgh text_sequence=ab",
		"s8=-3 u16=771 s64=-3000000021 u64=18446744073709551612 hex=0xabc00003 big_endian=3 f32=0.75 f64=-1",
	})
}

// The text of a crash-* recording is that of what lttng-crash extracts from it.
func TestEveryFieldAndLossIsAsBabeltracePrintsIt(t *testing.T) {
	for _, name := range recordings(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requireSameAsPrinted(t, recorded(t, name).intact(t), string(readPacked(t, name+".txt.zst")))
		})
	}
}
