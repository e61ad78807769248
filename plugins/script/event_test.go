package script_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

func TestWhatAnEventTells(t *testing.T) {
	result := run(t, `
decorate("mark", lambda e: str([
    e.time, e.cpu, e.common_pid, e.common_comm, e.common_flags, e.event, e.system, e.stream, e.text,
    e.value, e["value"], e.get("value"), e.get("x"), e.get("x", 5), "value" in e, "x" in e, hasattr(e, "x"), e.fields(),
]))`)
	assert.Equal(t, []string{`[1030500000, 1, 20, "beta", "d..1", "mark", "test", "top", "value=3", 3, 3, 3, None, 5, True, False, False, {"value": 3}]`},
		result.Events("value == 3")[0].Decoration.Notes)
}

func TestFieldsOfEveryKindInARecording(t *testing.T) {
	events := run(t, `
def show(v):
    return "{%s}" % ",".join([str(n) for n in v]) if type(v) == "tuple" else str(v)
decorate("*", lambda e: decoration(notes=[show(v) for v in e.fields().values()]))
`, testrecordings.Open(t, "all-events.dat")...).Events(`event ~ "block:*" || event ~ "ext4:*" || event == kmalloc || event == sys_enter && id == 1`)
	kinds, checked := map[model.Kind]bool{}, map[*model.EventType]bool{}
	for _, e := range events {
		if checked[e.Type] || e.IsLoss() {
			continue
		}
		checked[e.Type] = true
		for i, field := range e.Type.Decoder.Fields() {
			value := e.Field(field.Name)
			want := value.String()
			if kinds[value.Kind()] = true; value.Kind() == model.KindAddress {
				want = fmt.Sprint(value.Uint())
			}
			if value.Kind() != model.KindNone && value.Index(0).Kind() != model.KindAddress {
				require.Equal(t, want, e.Decoration.Notes[i], "%s.%s", e.Type.Name, field.Name)
			}
		}
	}
	assert.Subset(t, kinds, map[model.Kind]bool{model.KindInt: true, model.KindUint: true, model.KindAddress: true, model.KindText: true, model.KindArray: true})
}

func TestAKeptEventOutlivesItsBlock(t *testing.T) {
	var (
		events []testtrace.Event
		want   []string
	)
	for i := range 500 * testtrace.BlockSize {
		events = append(events, testtrace.Event{Time: model.Time(i), Type: testtrace.Mark, Value: int64(i)})
		want = append(want, fmt.Sprintf("%d value=%d", i, i))
	}
	result := run(t, `
kept = []
on("mark", kept.append)
command("Kept", lambda t: ["%d %s" % (e.time, e.text) for e in kept])
`, testtrace.Stream("top", events))
	assert.Equal(t, want, strings.Split(result.Command("Kept", plugins.Target{}).Text, "\n"))
}
