package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

// attachment is one plugin on one stream, as the plugin sees it.
type attachment struct {
	*source
	*watch
	*laneStore
	job Job
	// earlier holds what the plugins before it made of the stream.
	earlier Results
	usage   *usage

	handlers map[*model.EventType][]func(*plugins.Event)
	onLoss   []func(plugins.Loss)
	onEnd    []func(context.Context, model.Time)

	decorators map[*model.EventType][]func(*plugins.Event) plugins.Decoration
	derived    map[*model.EventType][]stream.Derived
	folded     []*model.EventType
	tables     []TableProvider
	commands   []Command
	declared   []*declaredTable
	// attached is set once Attach has returned.
	attached bool
}

func newAttachment(job Job, p *plugins.Plugin, earlier Results, analyse func() ([]*tables.Set, error)) *attachment {
	a := &attachment{
		job: job, watch: &watch{plugin: p, timeout: job.Timeout, onFault: job.OnFault, idle: make(chan func())}, earlier: earlier, usage: &usage{},
		handlers:   map[*model.EventType][]func(*plugins.Event){},
		decorators: map[*model.EventType][]func(*plugins.Event) plugins.Decoration{},
		derived:    map[*model.EventType][]stream.Derived{},
	}
	a.laneStore = newLaneStore(job.View.Budget(), a.Fail)
	a.source = newSource(job.View, job.Stream, a.noteProgress, sync.OnceValue(func() []*tables.Set {
		a.waiting.Add(1)
		defer a.waiting.Add(-1)
		sets, err := analyse()
		if err != nil {
			a.Fail(err)
			return noTables(job.View)
		}
		return sets
	}))
	return a
}

func (a *attachment) Param(name string) (string, bool) {
	a.usage.params.Store(name, true)
	value, given := a.plugin.Params[name]
	return value, given
}

func (a *attachment) Derived(e *plugins.Event, name string) (model.Value, bool) {
	for _, r := range a.earlier {
		for _, field := range r.derived[e.Type] {
			if field.Name == name && e.Stream == a.stream {
				return field.Value(e), true
			}
		}
	}
	return model.Value{}, false
}

func (a *attachment) Has(events string) bool { return len(a.matching(events)) > 0 }

// matching also notes whether the plugin has found anything that it looks for.
func (a *attachment) matching(events string) []*model.EventType {
	types := a.source.matching(events)
	if a.usage.sought.Store(true); len(types) > 0 {
		a.usage.matched.Store(true)
	}
	return types
}

func (a *attachment) Siblings() (siblings []plugins.Source) {
	for _, s := range a.job.View.Streams() {
		if s != a.stream && s.Tasks == a.stream.Tasks && len(s.CPUs) > 0 {
			siblings = append(siblings, newSource(a.job.View, s, a.heartbeat, a.sets))
		}
	}
	return siblings
}

func (a *attachment) Guests() (guests []plugins.Guest) {
	for _, guest := range a.stream.Guests {
		if slices.Contains(a.job.View.Streams(), guest.Stream) {
			guests = append(guests, plugins.Guest{Source: newSource(a.job.View, guest.Stream, a.heartbeat, a.sets), CPUs: guest.CPUs})
		}
	}
	return guests
}

func (a *attachment) On(events string, handle func(*plugins.Event)) {
	for _, t := range a.matching(events) {
		a.handlers[t] = append(a.handlers[t], handle)
	}
}

func (a *attachment) OnLoss(handle func(plugins.Loss)) { a.onLoss = append(a.onLoss, handle) }

func (a *attachment) OnEnd(handle func(context.Context, model.Time)) {
	a.onEnd = append(a.onEnd, handle)
}

func (a *attachment) Decorate(events string, decorate func(*plugins.Event) plugins.Decoration) {
	for _, t := range a.matching(events) {
		a.decorators[t] = append(a.decorators[t], guardEvent(a.watch, decorate))
	}
}

func (a *attachment) Derive(events, name string, value func(*plugins.Event) model.Value) {
	for _, t := range a.matching(events) {
		a.derived[t] = append(a.derived[t], stream.Derived{Name: name, Value: guardEvent(a.watch, value)})
	}
}

func (a *attachment) Fold(events string) { a.folded = append(a.folded, a.matching(events)...) }

func (a *attachment) Table(title string, build func(context.Context) (plugins.Table, error)) {
	a.tables = append(a.tables, TableProvider{Title: title, Build: func(ctx context.Context) (plugins.Table, error) {
		table, err := guardRequest(ctx, a.watch, addressOf(build), build)
		table.Title = title
		return a.guardRows(table), err
	}})
}

func (a *attachment) Command(name string, run func(context.Context, plugins.Target) (plugins.Answer, error)) {
	a.commands = append(a.commands, Command{Name: name, Run: func(ctx context.Context, target plugins.Target) (plugins.Answer, error) {
		return a.answer(ctx, addressOf(run), func(ctx context.Context) (plugins.Answer, error) { return run(ctx, target) })
	}})
}

func (a *attachment) answer(ctx context.Context, address uintptr, run func(context.Context) (plugins.Answer, error)) (plugins.Answer, error) {
	answer, err := guardRequest(ctx, a.watch, address, run)
	answer.Tables = slices.Clone(answer.Tables)
	for i, table := range answer.Tables {
		answer.Tables[i] = a.guardRows(table)
	}
	return answer, err
}

// guardRows returns a copy of a table whose rows are safe to open and to sort.
func (a *attachment) guardRows(table plugins.Table) plugins.Table {
	table.Rows = slices.Clone(table.Rows)
	for i, row := range table.Rows {
		if missing := len(table.Columns) - len(row.Cells); missing > 0 {
			table.Rows[i].Cells = slices.Concat(row.Cells, make([]plugins.Cell, missing))
		}
		if row.Open != nil {
			table.Rows[i].Open = func(ctx context.Context) (plugins.Answer, error) { return a.answer(ctx, addressOf(row.Open), row.Open) }
		}
	}
	return table
}
