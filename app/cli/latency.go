package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/app/internal/report"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// briefTop is how many waits are listed for people, or explained, unless --top says.
const briefTop = 10

func (s *session) latencyCommand() *cobra.Command {
	var (
		selection selectFlags
		options   report.LatencyOptions
	)
	command := &cobra.Command{
		Use:   "latency [flags] FILE...",
		Short: "List the longest waits from a wake-up to running, and say why",
		Long: "List the longest waits from a task's wake-up to its switch in, the worst first.\n" +
			"--pid is the task that waited and --cpu the CPU that it got. A wait must lie within --from and --to,\n" +
			"and its wake-up or its switch must pass --event, --filter and --grep.",
		Example: examples("tracefin latency trace.dat", "tracefin latency --pid 812 --top 3 --explain trace.dat",
			"tracefin latency --filter 'next_prio < 100' --format csv trace.dat"),
		Args: needFiles,
		PreRunE: func(command *cobra.Command, _ []string) error {
			if options.Top < 0 {
				return errors.New("--top must be 0 or more")
			}
			if !command.Flags().Changed("top") && (options.Format == "text" || options.Explain) {
				options.Top = briefTop
			}
			return options.Check()
		},
		RunE: work(func(ctx context.Context, files []string) error {
			return s.withView(ctx, files, func(all *stream.View) error { return s.latency(ctx, all, &selection, options) })
		}),
	}
	flags := command.Flags()
	selection.register(flags)
	flags.IntVar(&options.Top, "top", 0, fmt.Sprintf("list only the worst `N`, or all for 0 (default %d for text or with --explain, else all)", briefTop))
	flags.BoolVar(&options.Explain, "explain", false, "say who held the CPU during each wait, and who woke whom")
	flags.StringVar(&options.Format, "format", "text", "the `FORMAT`: text, jsonl or csv")
	return command
}

func (s *session) latency(ctx context.Context, all *stream.View, selection *selectFlags, options report.LatencyOptions) error {
	// The flags that are about the wait do not narrow the events.
	events := *selection
	events.PIDs, events.CPUs = nil, nil
	view, err := s.narrow(ctx, all, &events)
	if err != nil {
		return err
	}
	selection.Span = events.Span
	sets, err := s.tables(ctx, all)
	if err != nil {
		return err
	}
	var found []report.Latencies
	for _, set := range sets {
		if !sched.HasWaits(set) || !slices.Contains(view.Streams(), set.Stream) {
			continue
		}
		if set.Stream.Omits.Times {
			s.warn("stream " + set.Stream.Name + " has no times of its own, so it has no latencies")
		}
		waits, err := pickWaits(ctx, set, view.Only(set.Stream), selection)
		if err != nil {
			return err
		}
		found = append(found, report.Latencies{Set: set, Waits: waits})
	}
	if len(found) == 0 {
		s.warn("no stream has sched_switch together with sched_wakeup or sched_waking, so there are no waits to list")
		if options.Format == "text" {
			return nil
		}
	}
	return options.Write(ctx, s, found)
}

// pickWaits returns those that the flags pick. passing holds the stream's events that pass the flags.
func pickWaits(ctx context.Context, set *tables.Set, passing *stream.View, f *selectFlags) (_ table.Source, err error) {
	waits := set.Tables[tables.Waits]
	if len(f.Events)+len(f.filters) > 0 || f.Text != "" {
		waits, err = waitsOfEvents(ctx, set, passing)
	}
	hasPID, hasCPU := admits(f.PIDs), admits(f.CPUs)
	return table.Select(waits, *f.Span, func() func(table.Row) bool {
		return func(row table.Row) bool {
			w := tables.WaitOf(row)
			return hasPID(w.PID) && hasCPU(w.CPU) && f.Span.Contains(w.Woken) && f.Span.Contains(w.Ran)
		}
	}), err
}

// waitsOfEvents returns a table of the waits that a view has an event of.
func waitsOfEvents(ctx context.Context, set *tables.Set, view *stream.View) (*table.Table, error) {
	picked := table.NewStore(view.Budget()).NewWriter(set.Tables[tables.Waits].Schema())
	finder, last := sched.NewFinder(set), map[model.PID]tables.Wait{}
	visit := func(row *stream.Row) {
		event := row.Recorded()
		if w, found := finder.WaitAt(&event); found && w != last[w.PID] {
			last[w.PID] = w
			w.AppendTo(picked.Series(table.Key{ID: int64(w.PID)}))
		}
	}
	err := view.Visit(ctx, func(_ *stream.Stream, t *model.EventType) stream.Visitor {
		if slices.ContainsFunc(strings.Fields(sched.Events), t.Matches) {
			return visit
		}
		return nil
	}, nil)
	return picked.Snapshot(), err
}
