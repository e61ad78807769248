package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
)

type tableFlags struct {
	selection selectFlags
	by        []string
	of        string
	histogram bool
	layout    query.Layout
}

// tableName tells a table's name from a file's.
var tableName = regexp.MustCompile(`^\w+(:\w+)?$`)

func (s *session) tableCommand() *cobra.Command {
	var f tableFlags
	command := &cobra.Command{
		Use:   "table [NAME] [flags] FILE...",
		Short: "List the tables, or print, group or measure one",
		Long: "With no name, list the tables: the analyses', the plugins', event, and one for each type of event.\n" +
			"With a name, print that table's rows in order of time, or sum them up with --by, --of and --histogram.\n" +
			"In the analyses' tables, --pid and --cpu go by those columns, and --filter names columns.",
		Example: examples("tracefin table trace.dat", "tracefin table wait --by comm --of dur trace.dat",
			"tracefin table thread_state --pid 812 --by state --of dur trace.dat", "tracefin table wait --of dur --histogram trace.dat",
			"tracefin table sched_switch --filter 'next_prio < 120' --format csv trace.dat"),
		Args:              needFiles,
		ValidArgsFunction: tableOrFile,
		PreRunE:           func(*cobra.Command, []string) error { return checkLayout(f.layout) },
		RunE: work(func(ctx context.Context, args []string) error {
			if len(args) > 1 && tableName.MatchString(args[0]) {
				return s.withView(ctx, args[1:], func(all *stream.View) error { return s.printTable(ctx, all, &f, args[0]) })
			}
			if f.sumsUp() {
				return usageError{errors.New("--by, --of and --histogram need the name of a table, and then a file")}
			}
			return s.withView(ctx, args, func(all *stream.View) error { return s.listTables(ctx, all, &f) })
		}),
	}
	flags := command.Flags()
	f.selection.register(flags)
	flags.StringSliceVar(&f.by, "by", nil, "count the rows of each value of these `COLUMNS`, separated by commas")
	flags.StringVar(&f.of, "of", "", "give the sum, minimum, mean, percentiles and maximum of this `COLUMN`")
	flags.BoolVar(&f.histogram, "histogram", false, "count the values of --of, or else of dur, by powers of two")
	flags.StringVar((*string)(&f.layout), "format", "text", "the `FORMAT`: text, jsonl or csv")
	return command
}

func (f *tableFlags) sumsUp() bool { return len(f.by) > 0 || f.of != "" || f.histogram }

func (s *session) listTables(ctx context.Context, all *stream.View, f *tableFlags) error {
	selections, err := s.selections(ctx, all, &f.selection)
	if err != nil {
		return err
	}
	catalog, err := s.catalog(ctx, all, &f.selection.pluginFlags, func(string) bool { return true })
	if err != nil {
		return err
	}
	list, err := catalog.List(ctx, selections...)
	if err != nil {
		return err
	}
	columns := list.Columns()
	if f.layout == query.Aligned {
		// A line has no room for both the columns and what a row is.
		columns = columns[:len(columns)-1]
	}
	printer := query.NewPrinter(s, f.layout, query.Format{}, columns)
	printer.PrintAll(list)
	return printer.Close()
}

func (s *session) printTable(ctx context.Context, all *stream.View, f *tableFlags, name string) error {
	t, err := s.selectedTable(ctx, all, &f.selection, name)
	if err != nil {
		return err
	}
	var result summary
	if f.sumsUp() {
		if result, err = f.sumUp(ctx, t); err != nil {
			return err
		}
	}
	if covers := t.Covers(); covers != "" && f.layout == query.Aligned {
		if err := s.write(fmt.Appendf(nil, "%s: %s\n", t.Name, covers)); err != nil {
			return err
		}
	}
	if result != nil {
		printer := query.NewPrinter(s, f.layout, t.Format(), result.Columns())
		printer.PrintAll(result)
		return cmp.Or(printer.Close(), result.Err())
	}
	printer := query.NewPrinter(s, f.layout, t.Format(), t.Columns())
	if err := t.Each(ctx, func(row query.Row) bool { return printer.Print(row.Value) }); err != nil {
		return err
	}
	return printer.Close()
}

// summary is groups or a histogram.
type summary interface {
	query.Result
	Err() error
}

func (f *tableFlags) sumUp(ctx context.Context, t *query.Table) (_ summary, err error) {
	by, of := make([]int, len(f.by)), query.NoColumn
	for i, name := range f.by {
		if by[i], err = t.Column(name); err != nil {
			return nil, usageError{fmt.Errorf("--by: %w", err)}
		}
	}
	if f.of != "" || f.histogram {
		if of, err = t.Column(cmp.Or(f.of, "dur")); err != nil {
			return nil, usageError{fmt.Errorf("--of: %w", err)}
		}
	}
	var result summary
	if f.histogram {
		result, err = t.Histogram(ctx, by, of)
	} else {
		result, err = t.Group(ctx, by, of)
	}
	if errors.Is(err, query.ErrNotNumeric) {
		return nil, usageError{fmt.Errorf("--of: %w", err)}
	}
	return result, err
}
