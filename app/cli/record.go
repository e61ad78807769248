package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/affinity"
	"github.com/tracefin/tracefin/loader/capture/serve"
	"github.com/tracefin/tracefin/loader/capture/wire"
	"github.com/tracefin/tracefin/loader/live"
	"github.com/tracefin/tracefin/model"
)

func (s *session) recordCommand() *cobra.Command {
	var f recordFlags
	command := &cobra.Command{
		Use:   "record [flags] [-- COMMAND...]",
		Short: "Record the kernel's events into a trace.dat, here or on another machine",
		Long: "record traces until its command ends, its duration is up or Ctrl+C is pressed, and then saves.\n" +
			"With no events chosen, it records those that explain a delay. In the flight mode, SIGUSR1 takes a snapshot,\n" +
			"and the findings of each are printed.",
		Example: examples("tracefin record --via sudo -- make -j8",
			"tracefin record --host root@board -e irq -e sched_switch -f 'next_prio < 100' --duration 10s -o board.dat",
			"sudo tracefin record --mode flight --snapshot-latency 2ms --snapshots 1 -o late.dat"),
		Args: cobra.ArbitraryArgs,
		PreRunE: func(command *cobra.Command, args []string) error {
			if !f.serve {
				return f.complete(args)
			}
			if command.Flags().NFlag() > 1 || len(args) > 0 || isTerminal(s.Stdout) || term.IsTerminal(int(os.Stdin.Fd())) {
				return errors.New("--serve is for another tracefin to run, alone and through pipes")
			}
			return nil
		},
		RunE: work(func(ctx context.Context, _ []string) error {
			switch {
			case f.serve:
				return serve.Run(ctx, os.Stdin, s.Stdout, serve.Kernel)
			case f.list:
				return s.listCatalog(ctx, fromTerminal(f.target))
			default:
				return s.record(ctx, f.setup, fromTerminal(f.target), f.out)
			}
		}),
	}
	f.register(command.Flags())
	return command
}

// fromTerminal lets a launcher prompt, and spares a recorder that needs none its pipe.
func fromTerminal(target capture.Target) capture.Target {
	if cmp.Or(target.Launcher, capture.Direct) == capture.Direct && target.Program == "" {
		target.Recorder = serve.Kernel(wire.Request{})
	}
	target.Terminal = true
	return target
}

func (s *session) listCatalog(ctx context.Context, target capture.Target) error {
	catalog, err := live.Describe(ctx, target)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, group := range []struct {
		kind  string
		names []string
	}{{"preset", presetNames()}, {"tracer", catalog.Tracers}, {"clock", catalog.Clocks}, {"event", catalog.Events}} {
		for _, name := range group.names {
			fmt.Fprintln(&text, group.kind, model.Printable(name))
		}
	}
	return s.write([]byte(text.String()))
}

func (s *session) record(ctx context.Context, setup capture.Setup, target capture.Target, out string) error {
	journal, err := reserveJournal(out)
	if err != nil {
		return err
	}
	// No signal ends the process from here on: one that came twice, as Ctrl+C does
	// under sudo, would cost the recording.
	stopping, stop := context.WithCancel(ctx)
	defer stop()
	snapshots := make(chan struct{}, 1)
	defer serve.OnSignals(stop, snapshots)()

	status := &statusLine{session: s, isShown: isTerminal(s.Stderr)}
	target.Output = status
	c, err := live.Start(stopping, setup, target, journal)
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("interrupted before the recording began: %s is not written", out)
	} else if err != nil {
		return err
	}
	defer func() { _ = c.Close() }() // All that was written has been read back, or is reported.
	defer context.AfterFunc(stopping, c.Stop)()
	if target.Recorder == nil && target.Launcher != capture.SSH {
		// This process is on the traced machine too. The recorder has checked the list.
		_ = affinity.Avoid(setup.AvoidCPUs, 0)
	}
	var analysing sync.WaitGroup
	analysing.Go(func() { tellFindings(stopping, c, out, status) })
	status.follow(c, snapshots)
	return s.keepRecording(context.WithoutCancel(ctx), c, journal, out, analysing.Wait)
}
