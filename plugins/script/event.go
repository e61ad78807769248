package script

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// eventValue is a copy of an event, so that a script may keep it.
type eventValue struct {
	opaque
	plugins.Event
	host plugins.Stream
}

func (in *instance) newEvent(e *plugins.Event) *eventValue {
	made := &eventValue{Event: *e, host: in.stream}
	made.Payload = slices.Clone(e.Payload)
	return made
}

var eventMethods = builtinsOf(map[string]function{"get": eventGet, "fields": eventFields})

func (e *eventValue) Type() string   { return "event" }
func (e *eventValue) String() string { return e.Event.Type.Name + ": " + e.Text() }

// Attr takes its names from the filter language, which leaves "pid" and "comm" to the fields.
func (e *eventValue) Attr(name string) (starlark.Value, error) {
	switch name {
	case "time":
		return timeValue(e.Time), nil
	case "cpu":
		return starlark.MakeInt(e.CPU), nil
	case "common_pid":
		return starlark.MakeInt(int(e.PID)), nil
	case "common_comm":
		return starlark.String(e.Comm), nil
	case "common_flags":
		return starlark.String(e.Flags()), nil
	case "event":
		return starlark.String(e.Event.Type.Name), nil
	case "system":
		return starlark.String(e.Event.Type.System), nil
	case "stream":
		if e.Stream == nil {
			return starlark.String(""), nil
		}
		return starlark.String(e.Stream.Name), nil
	case "common_id":
		return eventID{e.ID()}, nil
	case "common_tgid":
		if e.Stream == nil {
			return starlark.None, nil
		}
		return idValue(e.Stream.Tasks.Process(e.PID, e.Time)), nil
	case "common_stack":
		return stackValue(e.host.AppendStack(nil, &e.Event)), nil
	case "text":
		return starlark.String(e.Text()), nil
	case "get", "fields":
		return eventMethods.bind(name, e), nil
	}
	if value, found := e.field(name); found {
		return value, nil
	}
	hint := ""
	if name == "pid" || name == "comm" {
		hint = fmt.Sprintf("; the running task's is common_%s", name)
	}
	return nil, starlark.NoSuchAttrError(fmt.Sprintf("%s has no field %s, only: %s%s", e.Event.Type.Name, name, strings.Join(e.fieldNames(), ", "), hint))
}

func (e *eventValue) AttrNames() []string {
	return eventMethods.namesWith(append(e.fieldNames(), "time", "cpu", "common_pid", "common_comm", "common_flags",
		"common_id", "common_tgid", "common_stack", "event", "system", "stream", "text")...)
}

// Get implements e["name"] and "name" in e.
func (e *eventValue) Get(key starlark.Value) (starlark.Value, bool, error) {
	name, ok := key.(starlark.String)
	if !ok {
		return nil, false, fmt.Errorf("a field's name is a string, not %s", key.Type())
	}
	value, found := e.field(string(name))
	return value, found, nil
}

func (e *eventValue) field(name string) (starlark.Value, bool) {
	decoder := e.Event.Type.Decoder
	for i, field := range decoder.Fields() {
		if field.Name == name {
			return fromField(decoder.Value(e.Payload, i)), true
		}
	}
	if value, found := e.host.Derived(&e.Event, name); found {
		return fromField(value), true
	}
	return nil, false
}

func (e *eventValue) fieldNames() (names []string) {
	for _, field := range e.Event.Type.Decoder.Fields() {
		names = append(names, field.Name)
	}
	return names
}

func eventGet(_ *runner, args arguments) (starlark.Value, error) {
	var (
		name      string
		otherwise starlark.Value = starlark.None
	)
	err := args.unpack("name", &name, "default?", &otherwise)
	if value, found := args.of.Receiver().(*eventValue).field(name); found && value != starlark.None {
		return value, err
	}
	return otherwise, err
}

func eventFields(_ *runner, args arguments) (starlark.Value, error) {
	e, fields := args.of.Receiver().(*eventValue), starlark.NewDict(0)
	for _, name := range e.fieldNames() {
		value, _ := e.field(name)
		_ = fields.SetKey(starlark.String(name), value) // A new dict takes any string.
	}
	return fields, args.unpack()
}

func fromField(value model.Value) starlark.Value {
	switch value.Kind() {
	case model.KindInt:
		return starlark.MakeInt64(value.Int())
	case model.KindUint, model.KindAddress:
		return starlark.MakeUint64(value.Uint())
	case model.KindFloat:
		return starlark.Float(value.Float())
	case model.KindText:
		return starlark.String(value.Bytes())
	case model.KindArray:
		numbers := make(starlark.Tuple, value.Len())
		for i := range numbers {
			numbers[i] = fromField(value.Index(i))
		}
		return numbers
	default:
		return starlark.None
	}
}

// toField reports false for a value that no field can hold.
func toField(value starlark.Value) (model.Value, bool) {
	switch value := value.(type) {
	case starlark.NoneType:
		return model.Value{}, true
	case starlark.Bool:
		if value {
			return model.IntValue(1), true
		}
		return model.IntValue(0), true
	case starlark.String:
		return model.TextValue([]byte(value)), true
	case starlark.Float:
		return model.FloatValue(float64(value)), true
	case starlark.Int:
		if n, fits := value.Int64(); fits {
			return model.IntValue(n), true
		}
		n, fits := value.Uint64()
		return model.UintValue(n), fits
	}
	return model.Value{}, false
}
