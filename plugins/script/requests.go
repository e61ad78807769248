package script

import (
	"context"
	"strings"

	"go.starlark.net/starlark"

	"github.com/tracefin/tracefin/plugins"
)

// The functions here return no error but their context's: Stream.Fail has been told of any other.

func offerReport(r *runner, args arguments) (starlark.Value, error) {
	var title string
	f, err := r.register(args, "title", &title)
	if err != nil {
		return nil, err
	}
	r.stream.Table(title, func(ctx context.Context) (made plugins.Table, _ error) {
		switch result := r.request(ctx, f).(type) {
		case nil:
		case *gridValue:
			made = r.tableOf(f, result)
		default:
			r.reject(f, result, "a grid")
		}
		return made, ctx.Err()
	})
	return starlark.None, nil
}

func command(r *runner, args arguments) (starlark.Value, error) {
	var name string
	f, err := r.register(args, "name", &name)
	if err != nil {
		return nil, err
	}
	r.stream.Command(name, func(ctx context.Context, target plugins.Target) (plugins.Answer, error) {
		attributes := starlark.StringDict{"time": timeValue(target.Time), "cpu": idValue(target.CPU), "pid": idValue(target.PID), "event": starlark.None}
		if target.Event != nil {
			attributes["event"] = r.newEvent(target.Event)
		}
		return r.answer(ctx, f, record("target", attributes))
	})
	return starlark.None, nil
}

func (in *instance) answer(ctx context.Context, f callback, args ...starlark.Value) (answer plugins.Answer, _ error) {
	var (
		parts listArgument
		lines []string
	)
	if result := in.request(ctx, f, args...); result != nil && parts.Unpack(result) != nil {
		parts = listArgument{result}
	}
	for _, part := range parts {
		switch part := part.(type) {
		case starlark.NoneType:
		case starlark.String:
			lines = append(lines, string(part))
		case *gridValue:
			answer.Tables = append(answer.Tables, in.tableOf(f, part))
		case *placeValue:
			answer.Place = new(part.Place)
		default:
			in.reject(f, part, "a string, a grid, a place or a list of them")
		}
	}
	answer.Text = strings.Join(lines, "\n")
	return answer, ctx.Err()
}

// tableOf freezes what the rows open, since any goroutine may open them.
func (in *instance) tableOf(maker callback, g *gridValue) plugins.Table {
	made := plugins.Table{Title: g.title, Note: g.note, Columns: g.columns, Rows: make([]plugins.Row, len(g.rows))}
	for i := range g.rows {
		row := &g.rows[i]
		if made.Rows[i] = row.Row; row.open.Callable != nil {
			made.Rows[i].Open = func(ctx context.Context) (plugins.Answer, error) { return in.answer(ctx, row.open) }
		}
	}
	in.freeze(g, maker.site)
	return made
}
