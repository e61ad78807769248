// Package cli is tracefin's command line: the subcommands, which need no
// display, and the choice between them and the window.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

// The exit statuses.
const (
	exitDone    = 0
	exitFailed  = 1
	exitUsage   = 2
	exitDamaged = 3
	exitSlower  = 4
)

// Program is what a run of tracefin has to work with.
type Program struct {
	Stdout, Stderr io.Writer
	// Window shows the window until it is closed. It is nil in a build without one.
	Window func(WindowRequest) error
}

// failure is an error met while doing the work. Any other is one of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// usageError is a wrong argument that shows only once the files are open.
type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

// explained is an error with some printable lines to show below it.
type explained struct {
	error
	lines []string
}

var errDamaged = errors.New("only the intact part of the input was read")

// On Windows cobra would refuse to run when a trace is double-clicked.
func init() { cobra.MousetrapHelpText = "" }

// Run carries out a command line, without the program's name, and returns the
// exit status.
func (p Program) Run(ctx context.Context, args []string) int {
	s := &session{Program: p}
	root := s.rootCommand()
	root.SetArgs(append([]string{}, args...))
	root.SetOut(p.Stdout)
	root.SetErr(p.Stderr)
	command, err := root.ExecuteContextC(ctx)
	if !s.faults.isEmpty() && (err == nil || errors.Is(err, errDamaged)) {
		err = failure{errors.New("the output lacks the work of a plugin")}
	}
	if err == nil {
		return exitDone
	}
	p.warn(err.Error())
	if more := (explained{}); errors.As(err, &more) {
		for _, line := range more.lines {
			p.warn("  " + line)
		}
	}
	switch {
	case errors.Is(err, errSlower):
		return exitSlower
	case errors.Is(err, errDamaged):
		return exitDamaged
	case errors.As(err, &failure{}):
		return exitFailed
	default:
		p.warn(fmt.Sprintf("see '%s --help'", command.CommandPath()))
		return exitUsage
	}
}

func (p Program) warn(message string) {
	// There is nowhere left to report a failure to write to stderr.
	_, _ = fmt.Fprintln(p.Stderr, "tracefin:", model.Printable(message))
}

// session is one run of the program.
type session struct {
	Program
	memory  budget.Bytes
	noCache bool
	symbols []string
	faults  faultLog
	// analysis holds that of each view, so that its tables are filled once.
	analysis map[*stream.View]*engine.Analysis
}

func (s *session) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "tracefin [FILE...]",
		Short: "A viewer for Linux kernel traces",
		Long: "tracefin shows kernel traces in a window: trace.dat, ftrace text, perf.data, CTF, Perfetto and Trace Event JSON.\n" +
			"Its subcommands need no display. Several files are merged by time.",
		Version: s.version(),
		Example: examples("tracefin trace.dat", "tracefin -i host.dat -a guest.dat --task qemu", "tracefin -s view.json",
			"tracefin info trace.dat", "tracefin report --event 'irq_*' --cpu 0-3 trace.dat"),
		Args:          cobra.ArbitraryArgs,
		SilenceErrors: true, SilenceUsage: true,
	}
	root.SetVersionTemplate("tracefin {{.Version}}\n")
	root.PersistentFlags().Func("memory", "memory budget, a `SIZE` such as 512M or 2G (default a quarter of RAM)", func(text string) (err error) {
		s.memory, err = budget.Parse(text)
		return err
	})
	root.PersistentFlags().BoolVar(&s.noCache, "no-cache", false, "neither read nor write the disk cache that large traces reopen from")
	s.makeWindowCommand(root)
	root.AddCommand(s.infoCommand(), s.reportCommand(), s.renderCommand(), s.latencyCommand(), s.exportCommand(), s.recordCommand())
	root.AddCommand(s.findingsCommand(), s.whyCommand())
	root.AddCommand(s.tableCommand(), s.queryCommand(), s.diffCommand())
	s.addFlame(root)
	root.AddCommand(s.completionCommand(), s.manualCommand(), s.licencesCommand())
	addCompletions(root)
	return root
}

// work marks a command's errors as failures, unless they are of usage.
func work(run func(ctx context.Context, files []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, files []string) error {
		err := run(command.Context(), files)
		if err == nil || errors.As(err, &usageError{}) {
			return err
		}
		return failure{err}
	}
}

func needFiles(_ *cobra.Command, files []string) error {
	if len(files) == 0 {
		return errors.New("name at least one trace file")
	}
	return nil
}

func examples(lines ...string) string { return "  " + strings.Join(lines, "\n  ") }
