package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/app/internal/report"
	"github.com/tracefin/tracefin/stream"
)

func (s *session) infoCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "info [--json] FILE...",
		Short:   "Describe the streams: clocks, CPUs, time range, counts per event, losses",
		Example: examples("tracefin info trace.dat", "tracefin info --json trace.dat | jq .events"),
		Args:    needFiles,
		RunE: work(func(ctx context.Context, files []string) error {
			return s.withView(ctx, files, func(view *stream.View) error {
				if err := s.index(ctx, view); err != nil {
					return err
				}
				describe := report.InfoText
				if asJSON {
					describe = report.InfoJSON
				}
				text, err := describe(view)
				if err != nil {
					return err
				}
				return s.write(text)
			})
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return command
}
