package loader_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

// twinRows is the events of one name in a trace.dat, and the same in its text.
type twinRows struct{ binary, text []*stream.Row }

func pairedByName(t *testing.T, binary, text []stream.Row) map[string]*twinRows {
	t.Helper()
	pairs, found := map[string]*twinRows{}, eventsByLane(text)
	for key, rows := range eventsByLane(binary) {
		require.Len(t, found[key], len(rows))
		for i := range rows {
			name := rows[i].Type.Name
			require.Equal(t, name, found[key][i].Type.Name)
			if pairs[name] == nil {
				pairs[name] = &twinRows{}
			}
			pairs[name].binary, pairs[name].text = append(pairs[name].binary, &rows[i]), append(pairs[name].text, &found[key][i])
		}
	}
	return pairs
}

// distinctIn keeps one pair of each that differ in a field's value or name, which is all that a comparison sees.
func (r *twinRows) distinctIn(name string) (kept twinRows) {
	appendField := func(dst []byte, row *stream.Row, field int) []byte {
		if field < 0 {
			return dst
		}
		value := row.Type.Decoder.Value(row.Payload, field)
		dst = append(value.Append(append(dst, byte(value.Kind()))), 0)
		if names, hasNames := row.Type.Decoder.(model.NameDecoder); hasNames {
			dst = names.AppendName(dst, row.Payload, field)
		}
		return append(dst, 0)
	}
	isNamed := func(field model.Field) bool { return field.Name == name }
	inBinary, inText := slices.IndexFunc(r.binary[0].Type.Decoder.Fields(), isNamed), slices.IndexFunc(r.text[0].Type.Decoder.Fields(), isNamed)
	seen, key := map[string]bool{}, []byte(nil)
	for i := range r.binary {
		if key = appendField(appendField(key[:0], r.binary[i], inBinary), r.text[i], inText); !seen[string(key)] {
			seen[string(key)], kept.binary, kept.text = true, append(kept.binary, r.binary[i]), append(kept.text, r.text[i])
		}
	}
	return kept
}

// comparisonsOn returns comparisons with some of the values and names that a field has.
func comparisonsOn(rows []*stream.Row, field int) []string {
	const most = 24
	decoder, all := rows[0].Type.Decoder, map[string]bool{}
	names, _ := decoder.(model.NameDecoder)
	for _, row := range rows {
		value := decoder.Value(row.Payload, field)
		if value.Kind() == model.KindArray {
			value = value.Index(0)
		}
		switch value.Kind() {
		case model.KindNone:
		case model.KindText:
			all["== "+model.QuoteFilterText(value.String())] = true
		default:
			all["== "+value.String()], all["> "+value.String()], all["& 2"] = true, true, true
		}
		if name := names.AppendName(nil, row.Payload, field); len(name) > 0 {
			all["== "+model.QuoteFilterText(string(name))], all["!= "+model.QuoteFilterText(string(name))] = true, true
		}
		if len(all) >= most {
			break
		}
	}
	return slices.Sorted(maps.Keys(all))
}

// answeredFields must be in every text, under these names.
var answeredFields = map[string]string{
	"sched_switch": "prev_comm prev_pid prev_prio prev_state next_pid", "sched_stat_runtime": "comm pid runtime",
	"block_rq_issue": "dev sector nr_sector bytes rwbs comm", "block_rq_complete": "dev sector nr_sector rwbs error",
	"block_bio_queue": "dev sector nr_sector rwbs", "workqueue_queue_work": "work function workqueue cpu",
	"workqueue_execute_start": "work function", "hrtimer_start": "hrtimer function expires softexpires",
	"hrtimer_expire_entry": "hrtimer now function", "timer_start": "timer function expires", "contention_begin": "lock_addr flags",
	"contention_end": "lock_addr ret", "net_dev_xmit": "skbaddr len rc name", "napi_poll": "napi dev_name work budget",
	"softirq_entry": "vec", "sys_enter": "id args", "sys_enter_openat": "dfd flags", "sys_exit_read": "ret",
	"kmalloc": "call_site ptr bytes_req gfp_flags", "signal_generate": "sig comm pid", "inet_sock_set_state": "oldstate newstate sport saddr daddr_v6",
	"tcp_probe": "sport dport", "mm_page_alloc": "pfn order",
}

// checkFilters holds every field of a trace.dat to its text, and returns how many the text answers for.
func checkFilters(t *testing.T, binary, text []stream.Row) (answered, all int) {
	t.Helper()
	for name, rows := range pairedByName(t, binary, text) {
		from, to := rows.binary[0], rows.text[0]
		assert.Equal(t, from.Type.System, to.Type.System, name)
		for i, field := range from.Type.Decoder.Fields() {
			// trace-cmd prints the same flags for every timer: see docs/event-text.md.
			if name == "timer_start" && field.Name == "flags" && strings.HasSuffix(t.Name(), "trace-cmd") {
				continue
			}
			isAnswered, rows := false, rows.distinctIn(field.Name)
			for _, comparison := range comparisonsOn(rows.binary, i) {
				filter, err := model.ParseFilter(fmt.Sprintf("event == %s && fields.%s %s", name, field.Name, comparison))
				require.NoError(t, err)
				if filter.Unanswered([]*model.EventType{to.Type}) != "" || describe.UnknownField(filter, []*stream.Stream{to.Stream}) != "" {
					continue
				}
				isAnswered = true
				want, got := filter.Bind("", 0, from.Type), filter.Bind("", 0, to.Type)
				if at := firstOf(len(rows.text), func(i int) bool {
					return want.Passes(&rows.binary[i].Event, "") != got.Passes(&rows.text[i].Event, "")
				}); at >= 0 {
					t.Errorf("%s\nbinary: %s\ntext:   %s\n        %s", filter, describeTwin(rows.binary[at]), describeTwin(rows.text[at]), rows.text[at].Text())
					break
				}
			}
			if all++; isAnswered {
				answered++
			} else if slices.Contains(strings.Fields(answeredFields[name]), field.Name) {
				t.Errorf("the text does not answer for %s of %s: %s", field.Name, name, to.Text())
			}
		}
	}
	return answered, all
}

func firstOf(count int, passes func(int) bool) int {
	for i := range count {
		if passes(i) {
			return i
		}
	}
	return -1
}

func TestAFilterGivesTheSameEventsOnEveryText(t *testing.T) {
	for _, name := range []string{"all-events", "all-events-6.12"} {
		binary, _ := openedRows(t, filepath.Join(testdata, name+".dat"))
		var own strings.Builder
		for _, row := range binary {
			fmt.Fprintf(&own, "%16s-%-5d [%03d] %s: %s: %s\n", row.Comm, row.PID, row.CPU, model.Nanoseconds.Format(row.Time), row.Type.Name, row.Text())
		}
		for kind, text := range map[string]func() string{
			"kernel":    func() string { return string(readPacked(t, expectedPath(name, kernelText))) },
			"trace-cmd": func() string { return string(readPacked(t, expectedPath(name, traceCmdReport))) },
			"tracefin":  own.String,
		} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				answered, all := checkFilters(t, binary, rowsOfText(t, text()))
				t.Logf("the text answers for %d of %d fields", answered, all)
				assert.Greater(t, answered, all*3/4)
			})
		}
	}
}

func TestAFilterGivesTheSameEventsOnReportsWithPluginsOrRaw(t *testing.T) {
	binary, _ := openedRows(t, filepath.Join(testdata, "text", "mixed.dat"))
	for _, name := range []string{"mixed-report", "mixed-report-raw"} {
		text, _ := openedRows(t, textPath(name))
		answered, all := checkFilters(t, binary, text)
		assert.Greater(t, answered, all*3/4, name)
	}
}
