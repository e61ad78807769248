package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/plugins/diff"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

var errSlower = errors.New("--fail-over was passed")

var diffFormats = map[string]func(*diff.Report) []byte{"text": (*diff.Report).Text, "jsonl": (*diff.Report).JSONLines, "markdown": (*diff.Report).Markdown}

func (s *session) diffCommand() *cobra.Command {
	var (
		format   string
		failOver *float64
	)
	command := &cobra.Command{
		Use:   "diff [flags] BEFORE AFTER",
		Short: "Say what got slower or faster between two runs",
		Long: "Compare two runs of a workload by name: slices, system calls, functions, interrupts, disk requests,\n" +
			"wakeup latency, and each task's time by state. A change is significant if it is beyond noise and at least 5 %.",
		Example: examples("tracefin diff before.dat after.dat", "tracefin diff --fail-over 10 --format markdown before.dat after.dat"),
		Args: func(_ *cobra.Command, files []string) error {
			if len(files) != 2 {
				return errors.New("name two traces: the one before, and the one after")
			}
			if diffFormats[format] == nil {
				return fmt.Errorf("--format %q is not text, jsonl or markdown", format)
			}
			return nil
		},
		RunE: work(func(ctx context.Context, files []string) error {
			return s.withRuns(ctx, files, func(before, after diff.Run) error {
				report, err := diff.Compare(ctx, before, after, nil)
				if err != nil {
					return err
				}
				if err := s.write(diffFormats[format](report)); err != nil || failOver == nil {
					return err
				}
				return checkGate(report, *failOver)
			})
		}),
	}
	command.Flags().Func("fail-over", "exit with status 4 if anything got significantly slower by more than this `PERCENT`", func(text string) error {
		percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
		if failOver = &percent; err != nil || percent < 0 || math.IsNaN(percent) {
			return errors.New("it must be a number, 0 or more")
		}
		return nil
	})
	command.Flags().StringVar(&format, "format", "text", "the `FORMAT`: text, jsonl or markdown")
	return command
}

// withRuns opens and analyses two traces, each in half of the budget. The damage of both is told whatever use returns.
func (s *session) withRuns(ctx context.Context, files []string, use func(before, after diff.Run) error) error {
	whole := cmp.Or(s.memory, s.settings().Memory).OrDefault()
	s.memory = whole / 2
	var outcome, second error
	first := s.withView(ctx, files[:1], func(before *stream.View) error {
		second = s.withView(ctx, files[1:], func(after *stream.View) (err error) {
			whole.Apply()
			runs := []diff.Run{{View: before}, {View: after}}
			for i, run := range runs {
				s.analysisOf(run.View).Index = true
				if runs[i].Sets, err = s.tables(ctx, run.View); err != nil {
					return err
				}
				if err := s.index(ctx, run.View); err != nil {
					return err
				}
			}
			outcome = use(runs[0], runs[1])
			return nil
		})
		return nil
	})
	return cmp.Or(outcome, second, first)
}

func checkGate(report *diff.Report, percent float64) error {
	if report.Count(func(c *diff.Change) bool { return c.Tested }) == 0 {
		return errors.New("--fail-over has nothing to judge by")
	}
	if worse := report.Count(func(c *diff.Change) bool { return c.WorseBy(percent) }); worse > 0 {
		return fmt.Errorf("%w: %s of more than %g %%", errSlower, describe.Count(int64(worse), "slowdown"), percent)
	}
	return nil
}
