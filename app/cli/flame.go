package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

type flameFlags struct {
	selectFlags
	query       flame.Query
	task        string
	process     int32
	before      []string
	bottomUp    bool
	format, out string
}

// addFlame adds the command, and the flag of every command that names frames.
func (s *session) addFlame(root *cobra.Command) {
	root.PersistentFlags().StringArrayVar(&s.symbols, "symbols", nil, "look for symbols in this `PATH`: a sysroot, a folder or a file; may be repeated")
	var f flameFlags
	command := &cobra.Command{
		Use:   "flame [flags] -o OUT FILE...",
		Short: "Write a flame graph of CPU samples, of time off the CPU, or of function calls",
		Long: "Merge the stacks of a trace, and write them as an SVG that can be zoomed and searched, as folded stacks, or for pprof.\n" +
			"The kind cpu takes samples, wait the time from each switch out to the next switch in with its waker's stack on top,\n" +
			"and calls those of function_graph or LTTng. Waits and calls are cut to the range.",
		Example: examples("tracefin flame -o cpu.svg perf.data", "tracefin flame --kind wait --task sh -o wait.svg trace.dat",
			"tracefin flame --symbols . --format folded -o - perf.data", "tracefin flame --before old.data -o change.svg new.data"),
		Args:    needFiles,
		PreRunE: func(_ *cobra.Command, files []string) error { return s.checkFlame(&f, files) },
		RunE:    work(func(ctx context.Context, files []string) error { return s.flame(ctx, &f, files) }),
	}
	flags := command.Flags()
	f.register(flags)
	for name, usage := range map[string]string{
		"event":  "take the samples of the counter that matches a `GLOB`",
		"filter": "only what passes an `EXPRESSION` over pid, comm, tgid and cpu, and a wait's state and dur; may be repeated",
		"grep":   "only stacks with a frame whose name contains this `TEXT`",
	} {
		flags.Lookup(name).Usage = usage
	}
	flags.StringVar(&f.task, "task", "", "only the tasks of this `NAME`")
	flags.Int32Var(&f.process, "process", 0, "only the threads of the process with pid `N`")
	flags.StringVar((*string)(&f.query.Kind), "kind", "", "the `KIND`: cpu, wait or calls (default the first of cpu, calls and wait that the trace has)")
	flags.BoolVar(&f.query.NoInline, "no-inline", false, "leave out inlined functions")
	flags.BoolVar(&f.query.NoWakers, "no-wakers", false, "leave out what ended each wait")
	flags.BoolVar(&f.bottomUp, "bottom-up", false, "draw the SVG from the innermost frames to their callers")
	flags.StringArrayVar(&f.before, "before", nil, "compare with the earlier run in this `FILE`; may be repeated")
	flags.StringVar(&f.format, "format", "", "the `FORMAT`: svg, folded or pprof (default by the output's ending, or else svg)")
	flags.StringVarP(&f.out, "output", "o", "", "the `FILE` to write, or - for standard output")
	root.AddCommand(command)
}

var flameEndings = map[string]string{".folded": "folded", ".collapsed": "folded", ".txt": "folded", ".pprof": "pprof", ".pb": "pprof", ".gz": "pprof", ".prof": "pprof"}

func (s *session) checkFlame(f *flameFlags, files []string) error {
	if err := checkOutput(f.out, slices.Concat(files, f.before, s.symbols)); err != nil {
		return err
	}
	switch f.format = cmp.Or(f.format, flameEndings[strings.ToLower(filepath.Ext(f.out))], "svg"); {
	case !slices.Contains([]string{"svg", "folded", "pprof"}, f.format):
		return fmt.Errorf("--format %q is not svg, folded or pprof", f.format)
	case !slices.Contains([]flame.Kind{"", flame.CPU, flame.Wait, flame.Calls}, f.query.Kind):
		return fmt.Errorf("--kind %q is not cpu, wait or calls", f.query.Kind)
	case f.bottomUp && f.format != "svg":
		return errors.New("--bottom-up is only for svg")
	case f.out == "-" && f.format == "pprof" && isTerminal(s.Stdout):
		return errors.New("a pprof file cannot be written to a terminal: name a file with -o")
	}
	if f.task != "" {
		// The kernel keeps 15 bytes of a name.
		f.filters = append(f.filters, fmt.Sprintf("comm == %s || comm == %s", model.QuoteFilterText(f.task), model.QuoteFilterText(f.task[:min(len(f.task), 15)])))
	}
	if f.process != 0 {
		f.filters = append(f.filters, fmt.Sprintf("tgid == %[1]d || pid == %[1]d", f.process))
	}
	return nil
}

func (s *session) flame(ctx context.Context, f *flameFlags, files []string) error {
	// The earlier run is read second, so that it is of the same kind and counter. Damage in either still gives a graph.
	after, damage := s.profile(ctx, *f, files)
	if after == nil {
		return damage
	}
	profile, heading := after, fileNames(files)
	if len(f.before) > 0 {
		same := *f
		if same.query.Kind = after.Kind; after.Kind == flame.CPU && len(same.Events) == 0 {
			same.Events = []string{after.Event}
		}
		before, err := s.profile(ctx, same, f.before)
		if before == nil {
			return err
		}
		damage, heading = cmp.Or(damage, err), fileNames(f.before)+" to "+heading
		if profile, err = flame.Compare(before, after); err != nil {
			return err
		}
	}
	for _, note := range profile.Notes {
		s.warn(note)
	}
	if profile.Total.Width() == 0 {
		s.warn("the selection holds nothing, so the graph is empty")
	}
	return cmp.Or(s.writeFlame(ctx, f, profile, heading), damage)
}

func fileNames(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = filepath.Base(path)
	}
	return strings.Join(names, ", ")
}

// profile returns one beside [errDamaged], and none beside any other error.
func (s *session) profile(ctx context.Context, f flameFlags, files []string) (profile *flame.Profile, err error) {
	err = s.withView(ctx, files, func(all *stream.View) (err error) {
		if f.query.Selections, err = s.selections(ctx, all, &f.selectFlags); err != nil {
			return err
		}
		// The tasks' names are learned by indexing.
		s.analysisOf(all).Index = true
		sets, err := s.tables(ctx, all)
		if err == nil {
			err = s.index(ctx, all)
		}
		if err == nil {
			f.query.Offset = all.Offset
			profile, err = buildProfile(ctx, sets, f.query, fileNames(files))
		}
		return err
	})
	if err != nil && !errors.Is(err, errDamaged) {
		return nil, err
	}
	return profile, err
}

func buildProfile(ctx context.Context, sets []*tables.Set, q flame.Query, files string) (*flame.Profile, error) {
	kinds := flame.Kinds(sets)
	switch {
	case q.Kind == "" && len(kinds) == 0:
		return nil, fmt.Errorf("%s has no samples, stacks of switches or function calls: %s", files, flame.CPU.Advice())
	case q.Kind == "":
		q.Kind = kinds[0]
	case !q.Kind.IsIn(sets):
		return nil, fmt.Errorf("%s has nothing for --kind %s: %s", files, q.Kind, q.Kind.Advice())
	}
	profile, err := flame.Build(ctx, sets, q)
	if errors.As(err, &flame.SelectionError{}) {
		return nil, usageError{fmt.Errorf("%s: %w", files, err)}
	}
	return profile, err
}

func (s *session) writeFlame(ctx context.Context, f *flameFlags, profile *flame.Profile, files string) error {
	write := func(to io.Writer) error {
		heading := fmt.Sprintf("%s in %s: %s", profile.Title(), files, profile.Unit.Format(profile.Total.Value))
		switch {
		case f.format == "folded":
			return profile.WriteFolded(to)
		case f.format == "pprof":
			return profile.WritePprof(to)
		case f.bottomUp:
			return profile.BottomUp().WriteSVG(to, heading)
		default:
			return profile.TopDown().WriteSVG(to, heading)
		}
	}
	return writeOutput(ctx, f.out, func(ctx context.Context) error {
		if f.out == "-" {
			return write(s)
		}
		const anyone = 0o666
		return atomicfile.Stream(f.out, anyone, func(to atomicfile.Writer) error { return cmp.Or(write(to), ctx.Err()) })
	})
}
