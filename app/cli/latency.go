package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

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
	selection.Span = events.Span
	var found []*report.Latencies
	for _, one := range view.Streams() {
		latencies, err := s.findWaits(ctx, all, view.Only(one), selection, options)
		if err != nil {
			return err
		}
		if latencies != nil {
			found = append(found, latencies)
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

// findWaits returns those that the flags pick, or nil if the stream lacks the events.
// passing holds those of the one stream's events that pass the flags.
func (s *session) findWaits(ctx context.Context, all, passing *stream.View, f *selectFlags, options report.LatencyOptions) (found *report.Latencies, _ error) {
	var picks func(*plugins.Event) bool
	if len(f.Events)+len(f.filters) > 0 || f.Text != "" {
		var stop func()
		picks, stop = inStepWith(ctx, passing, strings.Fields(sched.Events))
		defer stop()
	}
	hasPID, hasCPU := admits(f.PIDs), admits(f.CPUs)
	finder := &plugins.Plugin{Name: "latency", Trusted: true, Attach: func(attached plugins.Stream) error {
		if sched.Waits(attached, picks, func(w sched.Wait) {
			if hasPID(w.PID) && hasCPU(w.CPU) && f.Span.Contains(w.Woken) && f.Span.Contains(w.Ran) {
				found.Add(w)
			}
		}) {
			found = options.NewLatencies(passing.Streams()[0], attached)
		}
		return nil
	}}
	_, err := s.runPlugins(ctx, all, passing.Streams(), []*plugins.Plugin{finder})
	return found, err
}

// inStepWith returns what tells whether a view has an event. That must be asked about
// every event of some names, in order: it reads the view alongside, and remembers nothing.
func inStepWith(ctx context.Context, view *stream.View, names []string) (has func(*stream.Row) bool, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	pull, end := iter.Pull(func(yield func(*stream.Row) bool) {
		visit := func(row *stream.Row) {
			if ctx.Err() == nil && !yield(row) {
				cancel()
			}
		}
		// The only error is the context's, which the other pass reports.
		_ = view.Visit(ctx, func(_ *stream.Stream, t *model.EventType) stream.Visitor {
			if slices.ContainsFunc(names, t.Matches) {
				return visit
			}
			return nil
		}, nil)
	})
	var next *stream.Row
	has = func(row *stream.Row) bool {
		if next == nil {
			next, _ = pull()
		}
		// Two events that are alike in all this pass or fail together.
		same := next != nil && next.Time == row.Time && next.CPU == row.CPU && next.PID == row.PID &&
			next.Type == row.Type && bytes.Equal(next.Payload, row.Payload)
		if same {
			next = nil
		}
		return same
	}
	return has, func() { end(); cancel() }
}
