package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/query"
)

func canonicalTables() (names []string) {
	schemas := tables.Schemas(&stream.Stream{}, nil)
	for _, schema := range schemas[:tables.Marks] {
		names = append(names, schema.Name)
	}
	return names
}

// catalog returns a view's tables, and those of the plugins that have run. The analyses
// cost a pass, so they run only if one of their tables is wanted.
func (s *session) catalog(ctx context.Context, all *stream.View, f *pluginFlags, wants func(table string) bool) (*query.Catalog, error) {
	options := query.Options{Reserved: canonicalTables()}
	if slices.ContainsFunc(options.Reserved, wants) {
		s.analysisOf(all).Index = true
		sets, err := s.tables(ctx, all)
		if err != nil {
			return nil, err
		}
		for _, set := range sets {
			for _, t := range set.All() {
				options.Parts = append(options.Parts, query.Part{Stream: set.Stream, Table: t})
			}
		}
	}
	if err := s.index(ctx, all); err != nil {
		return nil, err
	}
	for _, one := range all.Streams() {
		for _, t := range f.results.Declared(one) {
			options.Parts = append(options.Parts, query.Part{Stream: one, Table: t})
		}
	}
	if len(f.decor.Fields()) > 0 {
		options.Derive = f.decor.Derive
	}
	return query.New(all, options), nil
}

// selections reads the flags, and runs the plugins that they name.
func (s *session) selections(ctx context.Context, all *stream.View, f *selectFlags) ([]model.Selection, error) {
	filters, err := f.parseFilters()
	if err != nil {
		return nil, usageError{err}
	}
	streams, err := f.chooseStreams(all.Streams())
	if err == nil {
		err = f.parseSpan(stream.UnitOf(streams))
	}
	if err != nil {
		return nil, usageError{err}
	}
	s.warnOfClocks(all.Select(model.Selection{Streams: f.Streams}))
	selections := []model.Selection{f.Selection}
	for _, filter := range filters {
		selections = append(selections, model.Selection{Filter: filter})
	}
	return selections, s.analyse(ctx, all, streams, &f.pluginFlags)
}

// selectedTable returns the rows of one table that the flags pick.
func (s *session) selectedTable(ctx context.Context, all *stream.View, f *selectFlags, name string) (*query.Table, error) {
	selections, err := s.selections(ctx, all, f)
	if err != nil {
		return nil, err
	}
	catalog, err := s.catalog(ctx, all, &f.pluginFlags, func(table string) bool { return strings.EqualFold(table, name) })
	if err != nil {
		return nil, err
	}
	whole, err := catalog.Table(name)
	if err != nil {
		return nil, usageError{fmt.Errorf("%w: 'tracefin table FILE' lists them", err)}
	}
	t, ignored := whole.Select(selections...)
	if len(ignored) > 0 {
		return nil, usageError{fmt.Errorf("the selection does not apply: %s", strings.Join(ignored, ", and "))}
	}
	for _, selection := range selections[1:] {
		if field := describe.UnknownField(selection.Filter, all.Streams(), f.decor.Fields()...); field != "" && t.IsOfEvents() {
			s.warn(fmt.Sprintf("no event has a field %q", field))
		}
	}
	return t, nil
}

func checkLayout(layout query.Layout) error {
	if !layout.Valid() {
		return fmt.Errorf("--format %q is not text, jsonl or csv", layout)
	}
	return nil
}
