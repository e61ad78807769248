package script

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/tracefin/tracefin/model"
)

// opaque is what the values that scripts cannot change have in common.
type opaque struct{}

func (opaque) Freeze()              {}
func (opaque) Truth() starlark.Bool { return true }
func (opaque) Hash() (uint32, error) {
	return 0, errors.New("only numbers, strings and tuples of them can be keys")
}

// bind returns nil if there is no such method.
func (b builtins) bind(name string, receiver starlark.Value) starlark.Value {
	if method := b[name]; method != nil {
		return method.BindReceiver(receiver)
	}
	return nil
}

func (b builtins) namesWith(more ...string) []string {
	return slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(more), maps.Keys(b))))
}

// record returns a value with some attributes, which must be ones that cannot change.
func record(name string, attributes starlark.StringDict) starlark.Value {
	made := starlarkstruct.FromStringDict(starlark.String(name), attributes)
	made.Freeze()
	return made
}

func timeValue(t model.Time) starlark.Value { return starlark.MakeInt64(int64(t)) }

// idValue returns None for a CPU or a task that is not known.
func idValue[ID int | model.PID](id ID) starlark.Value {
	if id < 0 {
		return starlark.None
	}
	return starlark.MakeInt(int(id))
}

// timeArgument is a time or a length of time.
type timeArgument struct{ model.Time }

func (t *timeArgument) Unpack(value starlark.Value) error {
	return starlark.AsInt(value, (*int64)(&t.Time))
}

// listArgument is a list or a tuple.
type listArgument []starlark.Value

func (l *listArgument) Unpack(value starlark.Value) error {
	switch value := value.(type) {
	case starlark.Tuple:
		*l = listArgument(value)
	case *starlark.List:
		*l = slices.Collect(value.Elements())
	default:
		return fmt.Errorf("got %s, want list", value.Type())
	}
	return nil
}

// textsArgument is a string or a list of them.
type textsArgument []string

func (t *textsArgument) Unpack(value starlark.Value) error {
	var list listArgument
	if list.Unpack(value) != nil {
		list = listArgument{value}
	}
	*t = make([]string, len(list))
	for i, part := range list {
		if err := starlark.UnpackArg(part, &(*t)[i]); err != nil {
			return err
		}
	}
	return nil
}

// patterns returns a list of events as the plugin API takes it.
func (t textsArgument) patterns() string { return strings.Join(t, " ") }

// colorArgument is written "#rrggbb".
type colorArgument color.RGBA

func (c *colorArgument) Unpack(value starlark.Value) error {
	text, _ := starlark.AsString(value)
	digits, marked := strings.CutPrefix(text, "#")
	rgb, err := strconv.ParseUint(digits, 16, 24)
	if !marked || len(digits) != 6 || err != nil {
		return fmt.Errorf(`got %s, want a colour such as "#ffd0a0"`, value)
	}
	*c = colorArgument{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}
	return nil
}
