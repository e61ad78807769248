package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/app/internal/report"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/findings"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

func (s *session) findingsCommand() *cobra.Command {
	var (
		selection selectFlags
		top       int
		format    string
	)
	command := &cobra.Command{
		Use:   "findings [flags] FILE...",
		Short: "List the few things that look wrong, the costliest first",
		Long: "List what stands out: priority inversions, missed periods, slow wake-ups and slices, contended locks,\n" +
			"slow disks, long interrupts, throttling and gaps. Each comes with the 'tracefin why' that shows its path.\n" +
			"--pid and --cpu are the victim's. A delay must end within --from and --to, and with --event, --filter\n" +
			"or --grep its worst time must have an event that passes.",
		Example: examples("tracefin findings trace.dat", "tracefin findings --pid 812 --format markdown trace.dat"),
		Args:    needFiles,
		PreRunE: func(*cobra.Command, []string) error {
			if top < 0 {
				return errors.New("--top must be 0 or more")
			}
			if !slices.Contains([]string{"text", "jsonl", "markdown"}, format) {
				return fmt.Errorf("there is no format %q, only text, jsonl and markdown", format)
			}
			return nil
		},
		RunE: work(func(ctx context.Context, files []string) error {
			return s.withView(ctx, files, func(all *stream.View) error {
				sets, found, err := s.find(ctx, all, &selection)
				if err != nil {
					return err
				}
				return report.Findings(s, format, top, sets, found)
			})
		}),
	}
	flags := command.Flags()
	selection.register(flags)
	flags.IntVar(&top, "top", briefTop, "list only the first `N`, or all for 0")
	flags.StringVar(&format, "format", "text", "the `FORMAT`: text, jsonl or markdown")
	return command
}

// find returns the chosen streams' tables, and what stands out in them.
func (s *session) find(ctx context.Context, all *stream.View, selection *selectFlags) ([]*tables.Set, []findings.Finding, error) {
	// The flags that are about the victim do not narrow the events.
	events := *selection
	events.PIDs, events.CPUs = nil, nil
	view, err := s.narrow(ctx, all, &events)
	if err != nil {
		return nil, nil, err
	}
	sets, err := s.tables(ctx, all)
	if err != nil {
		return nil, nil, err
	}
	sets = slices.DeleteFunc(slices.Clone(sets), func(set *tables.Set) bool { return !slices.Contains(view.Streams(), set.Stream) })
	found, err := findings.Find(ctx, sets, findings.Options{Span: events.Span, PIDs: selection.PIDs, CPUs: selection.CPUs})
	if err != nil || len(events.Events)+len(events.filters) == 0 && events.Text == "" {
		return sets, found, err
	}
	if err := s.index(ctx, view); err != nil {
		return nil, nil, err
	}
	found = slices.DeleteFunc(found, func(f findings.Finding) bool {
		// The only error is the context's, which is returned below.
		count, _ := view.Select(model.Selection{Span: &model.Span{First: f.From, Last: f.To}}).Count(ctx, nil)
		return count == 0
	})
	return sets, found, ctx.Err()
}
