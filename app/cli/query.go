package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/query/sql"
)

func (s *session) queryCommand() *cobra.Command {
	var (
		plugins pluginFlags
		layout  query.Layout
	)
	command := &cobra.Command{
		Use:   "query [flags] SQL FILE...",
		Short: "Run an SQL query over the tables",
		Long: "Run one SELECT, in SQLite's dialect, over the tables that 'tracefin table' lists. Times are nanoseconds.\n" +
			"It also has percentile(x, 99), median(x), overlap(ts, dur, ts, dur), and ts_end for ts + dur.",
		Example: examples(`tracefin query 'SELECT comm, percentile(dur, 99) AS p99 FROM wait GROUP BY comm ORDER BY p99 DESC' trace.dat`,
			`tracefin query --format csv 'SELECT next_comm, count(*) FROM sched_switch GROUP BY 1' trace.dat`),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("give a query, and then name at least one trace file")
			}
			return checkLayout(layout)
		},
		RunE: work(func(ctx context.Context, args []string) error {
			return s.withView(ctx, args[1:], func(all *stream.View) error {
				if err := s.analyse(ctx, all, all.Streams(), &plugins); err != nil {
					return err
				}
				catalog, err := s.catalog(ctx, all, &plugins, sql.Query{Text: args[0]}.Names)
				if err != nil {
					return err
				}
				s.warnOfClocks(all)
				return s.printQuery(ctx, sql.Query{Catalog: catalog, Text: args[0]}, layout)
			})
		}),
	}
	plugins.register(command.Flags())
	command.Flags().StringVar((*string)(&layout), "format", "text", "the `FORMAT`: text, jsonl or csv")
	return command
}

func (s *session) printQuery(ctx context.Context, q sql.Query, layout query.Layout) error {
	var printer *query.Printer
	bar := s.startProgress("querying")
	q.Progress = func(done float64) { bar.set(done) }
	err := q.Run(ctx, func(columns []query.Column) func([]model.Value) bool {
		printer = query.NewPrinter(s, layout, query.Format{}, columns)
		return func(row []model.Value) bool {
			// A bar would run through the rows.
			bar.finish()
			bar = progress{}
			return printer.Print(func(column int) model.Value { return row[column] })
		}
	})
	bar.finish()
	fault, inQuery := errors.AsType[*sql.Error](err)
	switch {
	case inQuery && fault.Line > 0:
		return usageError{explained{err, describe.PointAt(strings.Split(q.Text, "\n")[fault.Line-1], fault.Column)}}
	case inQuery:
		return usageError{err}
	case err != nil:
		return err
	}
	return printer.Close()
}
