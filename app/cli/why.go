package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/app/internal/report"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

type whyFlags struct {
	selectFlags
	task, slice, format string
	pid                 int32
	all                 bool
}

func (s *session) whyCommand() *cobra.Command {
	var f whyFlags
	command := &cobra.Command{
		Use:   "why (--task NAME | --pid N | --slice NAME) [flags] FILE...",
		Short: "Say where a task's time went, along its critical path",
		Long: "Follow a task through whoever it waited for, and say what each was doing: running, waiting for a CPU,\n" +
			"or waiting for a timer, a disk or the network. The causes add up to the range.\n" +
			"A task with no range is taken over its whole life. --slice takes the longest slice, system call or function\n" +
			"of that name, among those of --task or --pid if that is given too.",
		Example: examples("tracefin why --slice 'decode frame' trace.dat", "tracefin why --task renderer --from 102.96 --to 102.99 trace.dat",
			"tracefin why --slice read --pid 812 --all --format json trace.dat"),
		Args: needFiles,
		PreRunE: func(command *cobra.Command, _ []string) error {
			switch given := command.Flags().Changed; {
			case !given("task") && !given("pid") && !given("slice"):
				return errors.New("say what to explain, with --task, --pid or --slice")
			case given("task") && given("pid"):
				return errors.New("give --task or --pid, not both")
			case given("pid") && f.pid <= 0:
				return errors.New("--pid must be above 0: the idle task waits for nothing")
			case given("task") && f.task == "", given("slice") && f.slice == "":
				return errors.New("a name cannot be empty")
			case f.all && f.slice == "":
				return errors.New("--all needs --slice")
			case !slices.Contains([]string{"text", "json", "markdown"}, f.format):
				return fmt.Errorf("there is no format %q, only text, json and markdown", f.format)
			default:
				return nil
			}
		},
		RunE: work(func(ctx context.Context, files []string) error {
			return s.withView(ctx, files, func(all *stream.View) error { return s.why(ctx, all, &f) })
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.task, "task", "", "the task of this `NAME`, or NAME-PID; of several, the busiest")
	flags.Int32Var(&f.pid, "pid", 0, "the task with pid `N`")
	flags.StringVar(&f.slice, "slice", "", "the longest slice of this `NAME`")
	flags.BoolVar(&f.all, "all", false, "sum over all the slices of that name")
	flags.StringVar(&f.from, "from", "", "start at this `TIME`, in seconds as printed")
	flags.StringVar(&f.to, "to", "", "end at this `TIME`")
	flags.StringArrayVar(&f.Streams, "stream", nil, "look only in the stream of this `NAME`; may be repeated")
	flags.StringVar(&f.format, "format", "text", "the `FORMAT`: text, json or markdown")
	return command
}

func (f *whyFlags) picks(pid model.PID, comm string) bool {
	return (f.pid == 0 || pid == model.PID(f.pid)) && (f.task == "" || comm == f.task || describe.Task(comm, pid) == f.task || comm == f.shortTask())
}

// shortTask returns --task as the kernel keeps it, in 15 bytes.
func (f *whyFlags) shortTask() string { return f.task[:min(len(f.task), 15)] }

func (s *session) why(ctx context.Context, all *stream.View, f *whyFlags) error {
	streams, err := f.chooseStreams(all.Streams())
	if err == nil {
		err = f.parseSpan(stream.UnitOf(streams))
	}
	if err != nil {
		return usageError{err}
	}
	sets, err := s.tables(ctx, all)
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(slices.Clone(sets), func(set *tables.Set) bool { return !slices.Contains(streams, set.Stream) })
	find := s.findTask
	if f.slice != "" {
		find = findSlices
	}
	set, questions, err := find(ctx, chosen, f)
	if err != nil {
		return err
	}
	return report.Why(ctx, s, f.format, why.NewWalker(why.Scheduling(sets, set, questions[0])), questions)
}

// findSlices takes those of the stream that has the longest.
func findSlices(ctx context.Context, sets []*tables.Set, f *whyFlags) (in *tables.Set, found []why.Question, _ error) {
	longest := model.Time(-1)
	for _, set := range sets {
		questions, err := why.Slices(ctx, set, f.slice, *f.Span, func(s tables.Slice) bool {
			return f.task == "" && f.pid == 0 || f.picks(s.PID, set.Comm(s.PID, s.End))
		}, f.all)
		if err != nil {
			return nil, nil, err
		}
		for _, q := range questions {
			if q.To-q.From > longest {
				in, found, longest = set, questions, q.To-q.From
			}
		}
	}
	if in == nil {
		return nil, nil, fmt.Errorf("no thread has a whole slice named %q there; 'tracefin table slice --by name' lists the names", f.slice)
	}
	return in, found, nil
}

func (s *session) findTask(_ context.Context, sets []*tables.Set, f *whyFlags) (in *tables.Set, _ []why.Question, _ error) {
	var lives []why.Life
	for _, set := range sets {
		if found := why.Lives(set, *f.Span, f.picks); len(found) > 0 && (in == nil || found[0].Busy > lives[0].Busy) {
			in, lives = set, found
		}
	}
	if in == nil {
		which := fmt.Sprintf("is named %q", f.task)
		if f.task == "" {
			which = fmt.Sprint("has pid ", f.pid)
		}
		return nil, nil, fmt.Errorf("no task of the trace %s; 'tracefin table thread' lists them", which)
	}
	life := lives[0]
	if alive := slices.DeleteFunc(lives, func(l why.Life) bool { return l.Busy < 0 }); len(alive) > 1 {
		s.warn(fmt.Sprintf("%d tasks match, and this is about the busiest, %s; --pid, --from and --to choose another", len(alive), describe.Task(life.Comm, life.PID)))
	}
	q := why.Question{PID: life.PID, From: life.Start, To: life.End}
	if f.from != "" {
		q.From = f.Span.First
	}
	if f.to != "" {
		q.To = f.Span.Last
	}
	if unit := in.Stream.Unit; q.From > q.To || q.To-q.From < 0 || life.Busy < 0 {
		return nil, nil, fmt.Errorf("the trace has %s only from %s to %s", describe.Task(life.Comm, life.PID), unit.Format(life.Start), unit.Format(life.End))
	}
	return in, []why.Question{q}, nil
}
