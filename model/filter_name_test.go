package model_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// namedFields gives canned fields names, and lacks.
type namedFields struct {
	cannedFields
	names map[string]string
	lacks map[string]model.Lack
}

func (n *namedFields) AppendName(dst, _ []byte, field int) []byte {
	return append(dst, n.names[n.fields[field].Name]...)
}

func (n *namedFields) Lacks(field string) model.Lack { return n.lacks[field] }

func TestFilterComparesNamesAndFloats(t *testing.T) {
	d := namedFields{names: map[string]string{"state": "D|K", "ip": "schedule", "site": "f"}}
	d.add("state", model.IntValue(130))
	d.add("ip", model.AddressValue(0xc1000))
	d.add("site", model.TextValue([]byte("f+0x1/0x2")))
	d.add("plain", model.IntValue(2))
	d.add("single", model.Float32Value(0.1))
	d.add("double", model.FloatValue(-3))
	d.add("nan", model.FloatValue(math.NaN()))
	d.add("floats", model.ArrayValue(binary.LittleEndian.AppendUint64(nil, math.Float64bits(2.5)), model.Element{Kind: model.KindFloat, Size: 8}))
	event := &model.Event{Type: &model.EventType{Name: "e", Decoder: &d}}
	for want, texts := range map[bool][]string{
		true: {
			`state == "D|K"`, `state == 130`, `state & 2`, `state != D`, `state ~ D*`, `state !~ R*`, `state == 1 || state == "D|K"`,
			`ip == schedule`, `ip ~ 0xc*`, `ip ~ sched*`, `site == f`, `site == f+0x1/0x2`, `site != g`,
			`single == 0.1`, `single < 1`, `single ~ 0.1`, `single > 1e-3`, `double == -3`, `double == 1 || double == -3`, `double <= -2.5`,
			`double == 0.5 || double == -3.0`, `nan != 0`, `floats > 2`, `floats == 2.5`, `plain < 2.5`, `plain == 2.0`,
		},
		false: {
			`state == D`, `state != "D|K"`, `state != 130`, `state !~ D*`, `state !~ 13?`, `ip != schedule`, `site != f`, `site != f+0x1/0x2`,
			`site !~ f`, `plain == D`, `plain != D`, `single == 0`, `single & 1`, `single != high`, `double > -3`, `nan == 0`, `nan < 1`,
			`nan == 0 || nan == 1`, `floats == 2`, `plain > 2.5`,
		},
	} {
		for _, text := range texts {
			assert.Equal(t, want, bindFilter(t, text, event).Passes(event, ""), text)
		}
	}
}

func TestFilterSaysWhatATraceCannotAnswer(t *testing.T) {
	types := []*model.EventType{{Name: "e", Decoder: &namedFields{lacks: map[string]model.Lack{
		"gone": model.LacksField, "ip": model.LacksNumber, "raw": model.LacksName, "state": model.LacksPreemption,
	}}}}
	for text, want := range map[string]string{
		``: "", `cpu == 1 && gone > 1`: `does not hold the field "gone"`, `event == other && gone > 1`: "",
		`ip == 0x10`: "by name only", `ip ~ 0xf*`: "by name only", `ip ~ sched*`: "", `ip == a || ip == b`: "",
		`state == 1024`: "as letters", `event ~ "gpu:*"`: "the system of e", `event == gpu:other`: "",
		`raw == A`: "as a number only", `raw & 4`: "",
		`state == R`: "R+ as R", `state == 0`: "R+ as R", `state ~ R*`: "", `state == D`: "", `state & 2`: "",
	} {
		filter, err := model.ParseFilter(text)
		require.NoError(t, err)
		got := filter.Unanswered(types)
		assert.Contains(t, got, want, text)
		assert.Equal(t, want == "", got == "", text)
	}
}
