package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tracefin/tracefin/app/internal/quantity"
	"github.com/tracefin/tracefin/internal/filtersyntax"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

// selectFlags are the flags that pick events.
type selectFlags struct {
	model.Selection
	// from and to can be read only once the clock's unit is known.
	from, to string
	filters  []string
	pluginFlags
}

func (f *selectFlags) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&f.from, "from", "", "leave out events before this `TIME`, in seconds as printed")
	flags.StringVar(&f.to, "to", "", "leave out events after this `TIME`")
	flags.StringArrayVar(&f.Streams, "stream", nil, "only the stream of this `NAME`; may be repeated")
	flags.Func("cpu", "only the CPUs in a `LIST` such as 0,2-3", func(list string) (err error) {
		f.CPUs, err = quantity.AppendList(f.CPUs, list)
		return err
	})
	flags.Func("pid", "only while a task in this `LIST` was running", func(list string) (err error) {
		f.PIDs, err = quantity.AppendList(f.PIDs, list)
		return err
	})
	flags.Func("event", "only events whose name or system:name matches a `GLOB`; may be repeated", func(patterns string) error {
		for pattern := range strings.SplitSeq(patterns, ",") {
			if len(pattern) > filtersyntax.MaxPattern {
				return filtersyntax.ErrLongPattern
			}
			if _, err := path.Match(pattern, ""); err != nil {
				return err
			}
			f.Events = append(f.Events, pattern)
		}
		return nil
	})
	flags.StringArrayVar(&f.filters, "filter", nil, "only events that pass an `EXPRESSION` such as 'next_prio < 100'; may be repeated")
	flags.StringVar(&f.Text, "grep", "", "only events whose text contains this `TEXT`")
	f.pluginFlags.register(flags)
}

// narrow applies the flags to a view. It leaves their span in f.Span, and what the
// plugins made in f.results.
func (s *session) narrow(ctx context.Context, view *stream.View, f *selectFlags) (*stream.View, error) {
	filters, err := f.parseFilters()
	if err != nil {
		return nil, usageError{err}
	}
	streams, err := f.chooseStreams(view.Streams())
	if err != nil {
		return nil, usageError{err}
	}
	if err := f.parseSpan(stream.UnitOf(streams)); err != nil {
		return nil, usageError{err}
	}
	for _, pattern := range f.Events {
		matches := func(t *model.EventType) bool { return t.Matches(pattern) }
		hasType := func(s *stream.Stream) bool { return slices.ContainsFunc(s.Types, matches) }
		if !slices.ContainsFunc(streams, hasType) && !matches(model.Loss(0, 0, 0).Type) {
			s.warn(fmt.Sprintf("no event type matches %q", pattern))
		}
	}
	if err := s.analyse(ctx, view, streams, &f.pluginFlags); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(filters, (*model.Filter).UsesComm) {
		if err := s.index(ctx, view); err != nil {
			return nil, err
		}
	}
	// A view has one deriver for all its filters.
	var derive stream.Deriver
	if slices.ContainsFunc(filters, f.decor.Matters) {
		derive = f.decor.Derive
	}
	for _, filter := range filters {
		view = view.Where(filter, derive)
		if name := describe.UnknownField(filter, streams, f.decor.Fields()...); name != "" {
			s.warn(fmt.Sprintf("no event has a field %q", name))
		}
		for _, one := range streams {
			if sentence := filter.Unanswered(one.Types); sentence != "" {
				s.warn(sentence)
				break
			}
		}
	}
	// A selection has an index of its own, which would cost a pass even if it left nothing out.
	if !reflect.DeepEqual(f.Selection, model.Selection{Span: new(model.AllTime())}) {
		view = view.Select(f.Selection)
	}
	s.warnOfClocks(view)
	return view, nil
}

func (f *selectFlags) parseFilters() (filters []*model.Filter, err error) {
	for _, text := range f.filters {
		filter, err := model.ParseFilter(text)
		if fault := (*model.FilterError)(nil); errors.As(err, &fault) {
			return nil, explained{fmt.Errorf("--filter: %w", err), describe.PointAt(text, fault.Column)}
		}
		filters = append(filters, filter)
	}
	return filters, nil
}

// chooseStreams lets a bare NAME stand for FILE:NAME in every file.
func (f *selectFlags) chooseStreams(all []*stream.Stream) (chosen []*stream.Stream, err error) {
	if len(f.Streams) == 0 {
		return all, nil
	}
	for _, name := range slices.Clone(f.Streams) {
		var names []string
		before := len(chosen)
		for _, s := range all {
			if names = append(names, s.Name); s.Name == name || s.Name == s.File+":"+name {
				chosen, f.Streams = append(chosen, s), append(f.Streams, s.Name)
			}
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("there is no stream %q, only %s", name, strings.Join(names, ", "))
		}
	}
	return chosen, nil
}
