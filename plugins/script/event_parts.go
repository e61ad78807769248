package script

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// eventID tells an event from all others, and can be a key.
type eventID struct{ stream.RowID }

func (eventID) Type() string         { return "event_id" }
func (eventID) Freeze()              {}
func (eventID) Truth() starlark.Bool { return true }
func (id eventID) String() string    { return fmt.Sprintf("%d:%d:%d", id.CPU, id.Block, id.Row) }
func (id eventID) Hash() (uint32, error) {
	return uint32(id.CPU*0x9e3779 + id.Block*0x10f4b5 + id.Row), nil
}

func (id eventID) CompareSameType(op syntax.Token, other starlark.Value, _ int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return false, fmt.Errorf("events' ids have no order, so %s cannot compare them", op)
	}
	return (id == other.(eventID)) == (op == syntax.EQL), nil
}

// frameValue is one frame of a stack.
type frameValue struct {
	opaque
	model.Frame
}

func stackValue(frames []model.Frame) starlark.Value {
	stack := make(starlark.Tuple, len(frames))
	for i, frame := range frames {
		stack[i] = &frameValue{Frame: frame}
	}
	return stack
}

func (*frameValue) Type() string        { return "frame" }
func (*frameValue) AttrNames() []string { return []string{"address", "function", "kernel", "module"} }

func (f *frameValue) String() string {
	if f.Function == "" {
		return fmt.Sprintf("%#x", f.Address)
	}
	return f.Function
}

func (f *frameValue) Attr(name string) (starlark.Value, error) {
	switch name {
	case "address":
		return starlark.MakeUint64(f.Address), nil
	case "function":
		return starlark.String(f.Function), nil
	case "kernel":
		return starlark.Bool(f.Kernel), nil
	case "module":
		return starlark.String(f.Module), nil
	}
	return nil, nil
}
