package script

import (
	"strconv"

	"go.starlark.net/starlark"
)

// param returns the user's text as a value of the default's type.
func param(r *runner, args arguments) (starlark.Value, error) {
	var (
		name      string
		otherwise starlark.Value
	)
	if err := r.unpackAtTop(args, "name", &name, "default?", &otherwise); err != nil {
		return nil, err
	}
	if !fieldName.MatchString(name) {
		return nil, args.errorf("the command line could not name a parameter %q: use letters, digits and _", name)
	}
	text, given := r.stream.Param(name)
	switch {
	case !given && otherwise == nil:
		return nil, args.errorf("the script needs --param %s=VALUE", name)
	case !given:
		return otherwise, nil
	}
	value, err := parseAs(otherwise, text)
	if err != nil {
		return nil, args.errorf("%s is %q, want %s", name, text, otherwise.Type())
	}
	return value, nil
}

func parseAs(like starlark.Value, text string) (starlark.Value, error) {
	switch like.(type) {
	case starlark.Int:
		n, err := strconv.ParseInt(text, 10, 64)
		return starlark.MakeInt64(n), err
	case starlark.Float:
		f, err := strconv.ParseFloat(text, 64)
		return starlark.Float(f), err
	case starlark.Bool:
		b, err := strconv.ParseBool(text)
		return starlark.Bool(b), err
	default:
		return starlark.String(text), nil
	}
}
