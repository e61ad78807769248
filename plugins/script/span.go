package script

import (
	"fmt"

	"go.starlark.net/starlark"

	"github.com/tracefin/tracefin/plugins"
)

type styleValue struct {
	opaque
	name string
	kind plugins.Kind
}

func (s *styleValue) Type() string        { return "style" }
func (s *styleValue) String() string      { return "style " + s.name }
func (s *styleValue) AttrNames() []string { return []string{"name"} }

func (s *styleValue) Attr(name string) (starlark.Value, error) {
	if name == "name" {
		return starlark.String(s.name), nil
	}
	return nil, nil
}

func (s *styleValue) kindOrZero() plugins.Kind {
	if s == nil {
		return 0
	}
	return s.kind
}

// newStyle returns the same value for the same look, so a handler may call it for each span.
func newStyle(r *runner, args arguments) (starlark.Value, error) {
	var style plugins.Style
	err := args.unpack("name", &style.Name, "color??", (*colorArgument)(&style.Color),
		"faint??", &style.Faint, "hatched??", &style.Hatched, "value_name??", &style.ValueName)
	switch {
	case err != nil:
		return nil, err
	case r.styles[style] != nil:
		return r.styles[style], nil
	case r.phase == frozen:
		return nil, args.errorf("only handlers and the top level can make a new style")
	}
	made := &styleValue{name: style.Name, kind: r.stream.Kind(style)}
	r.styles[style], r.kinds[made.kind] = made, made
	return made, r.keep(laneSteps, style.Name+style.ValueName)
}

type spanValue struct {
	opaque
	plugins.Span
	style *styleValue
}

func (in *instance) newSpan(span plugins.Span) *spanValue {
	return &spanValue{Span: span, style: in.kinds[span.Kind]}
}

func (s *spanValue) Type() string { return "span" }

func (s *spanValue) String() string {
	return fmt.Sprintf("span %q from %d to %d", s.Label, s.Start, s.End)
}

func (s *spanValue) AttrNames() []string {
	return []string{"end", "label", "row", "start", "style", "value"}
}

func (s *spanValue) Attr(name string) (starlark.Value, error) {
	switch name {
	case "start":
		return timeValue(s.Start), nil
	case "end":
		return timeValue(s.End), nil
	case "label":
		return starlark.String(s.Label), nil
	case "value":
		return starlark.MakeInt64(s.Value), nil
	case "row":
		return starlark.MakeInt(s.Row), nil
	case "style":
		if s.style == nil {
			return starlark.None, nil
		}
		return s.style, nil
	}
	return nil, nil
}
