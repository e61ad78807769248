package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/app/internal/report"
	"github.com/tracefin/tracefin/stream"
)

func (s *session) reportCommand() *cobra.Command {
	var (
		selection selectFlags
		options   report.Options
		count     bool
	)
	command := &cobra.Command{
		Use:   "report [flags] FILE...",
		Short: "Print the events in time order",
		Example: examples("tracefin report trace.dat | less",
			"tracefin report --from 102.5 --to 102.6 --cpu 1 -t trace.dat",
			"tracefin report --event sched_switch --grep next_comm=bash --count trace.dat",
			"tracefin report --format jsonl trace.dat"),
		Args:    needFiles,
		PreRunE: func(*cobra.Command, []string) error { return options.Check() },
		RunE: work(func(ctx context.Context, files []string) error {
			return s.withView(ctx, files, func(all *stream.View) error {
				view, err := s.narrow(ctx, all, &selection)
				if err != nil {
					return err
				}
				if count {
					return s.printCount(ctx, view)
				}
				options.Decor = selection.decor
				return s.printRows(ctx, view, options)
			})
		}),
	}
	flags := command.Flags()
	selection.register(flags)
	flags.BoolVarP(&options.Nanoseconds, "nanoseconds", "t", false, "print times to the nanosecond")
	flags.BoolVarP(&options.Raw, "raw", "R", false, "print each event's raw fields in place of its text")
	flags.BoolVar(&count, "count", false, "print only the number of matching events")
	flags.StringVar(&options.Format, "format", "text", "the `FORMAT`: text, jsonl or csv")
	return command
}

func (s *session) printCount(ctx context.Context, view *stream.View) error {
	progress := s.startProgress("counting")
	events, err := view.Count(ctx, progress.set)
	progress.finish()
	if err != nil {
		return err
	}
	return s.write(fmt.Appendln(nil, events))
}

func (s *session) printRows(ctx context.Context, view *stream.View, options report.Options) error {
	header, format, err := options.Formatter(view.Streams())
	if err != nil {
		return err
	}
	if err := s.write([]byte(header)); err != nil {
		return err
	}
	// A bar would run through rows that go to the terminal, or to a pager on it.
	var bar progress
	if isFile(s.Stdout) {
		bar = s.startProgress("reporting")
	}
	defer bar.finish()
	return view.Write(ctx, s, format, bar.set)
}
