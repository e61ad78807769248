package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/app/internal/report"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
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
	var found []*report.Latencies
	for _, one := range view.Streams() {
		passes, err := waitTest(ctx, view.Only(one), &events, selection)
		if err != nil {
			return err
		}
		latencies := &report.Latencies{Stream: one, Options: options}
		finder := &plugins.Plugin{Name: "latency", Trusted: true, Attach: func(attached plugins.Stream) error {
			if sched.Waits(attached, func(w sched.Wait) {
				if passes(w) {
					latencies.Add(w)
				}
			}) {
				latencies.Source, found = attached, append(found, latencies)
			}
			return nil
		}}
		if _, err := s.runPlugins(ctx, all, []*stream.Stream{one}, []*plugins.Plugin{finder}); err != nil {
			return err
		}
	}
	if len(found) == 0 {
		s.warn("no stream has sched_switch together with sched_wakeup or sched_waking, so there are no waits to list")
		if options.Format == "text" {
			return nil
		}
	}
	return options.Write(ctx, s, found)
}

// waitTest returns what tells the waits that the flags pick. view holds the events
// of one stream that pass those in events.
func waitTest(ctx context.Context, view *stream.View, events, flags *selectFlags) (func(sched.Wait) bool, error) {
	type moment struct {
		time model.Time
		cpu  int
	}
	var passed map[moment]bool
	if len(events.Events)+len(events.filters) > 0 || events.Text != "" {
		passed = map[moment]bool{}
		err := view.Visit(ctx, func(_ *stream.Stream, t *model.EventType) stream.Visitor {
			if t.Name != "sched_switch" && !t.Matches("sched_wak*") {
				return nil
			}
			return func(row *stream.Row) { passed[moment{row.Time, row.CPU}] = true }
		}, nil)
		if err != nil {
			return nil, err
		}
	}
	pids := slices.Sorted(slices.Values(flags.PIDs))
	return func(w sched.Wait) bool {
		_, isChosen := slices.BinarySearch(pids, w.PID)
		return (len(pids) == 0 || isChosen) && (len(flags.CPUs) == 0 || slices.Contains(flags.CPUs, w.CPU)) &&
			events.Span.Contains(w.Woken) && events.Span.Contains(w.Ran) &&
			(passed == nil || passed[moment{w.Woken, w.WokenOn}] || passed[moment{w.Ran, w.CPU}] || passed[moment{w.Waker.Time, w.Waker.CPU}])
	}, nil
}
