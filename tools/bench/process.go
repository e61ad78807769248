//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// outcome is what one run of a program took and printed.
type outcome struct {
	elapsed time.Duration
	// peak is the most memory that was resident. Linux counts it from this
	// process's own, which is why no trace is ever opened here.
	peak   byteCount
	output []byte
}

// number returns the output as a number, or -1.
func (o outcome) number() int64 {
	n, err := strconv.ParseInt(string(bytes.TrimSpace(o.output)), 10, 64)
	if err != nil {
		return -1
	}
	return n
}

// command returns one that is asked to end with ctx, and ends with this process.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	return cmd
}

func execute(ctx context.Context, name string, args ...string) (outcome, error) {
	return capture(command(ctx, name, args...))
}

func capture(cmd *exec.Cmd) (outcome, error) {
	var output bytes.Buffer
	cmd.Stdout = &output
	o, err := timeCommand(cmd)
	o.output = output.Bytes()
	return o, err
}

// timeCommand sends the output to /dev/null, unless the command says otherwise.
func timeCommand(cmd *exec.Cmd) (outcome, error) {
	var messages bytes.Buffer
	cmd.Stderr = &messages
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return outcome{}, fmt.Errorf("%s: %w: %.300s", filepath.Base(cmd.Path), err, bytes.TrimSpace(messages.Bytes()))
	}
	o := outcome{elapsed: time.Since(start)}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		o.peak = byteCount(usage.Maxrss) << 10
	}
	return o, nil
}

// patience is how long a measurement is repeated for, at most.
const patience = 12 * time.Second

// median repeats a run, as long as that is quick, and returns the middle one.
func (b *bench) median(run func() (outcome, error)) (outcome, error) {
	var all []outcome
	for start := time.Now(); len(all) < b.runs; {
		o, err := run()
		if err != nil {
			return o, err
		}
		// An odd number of runs has a middle.
		if all = append(all, o); len(all)%2 == 1 && time.Since(start)+2*o.elapsed > patience {
			break
		}
	}
	slices.SortFunc(all, func(a, b outcome) int { return cmp.Compare(a.elapsed, b.elapsed) })
	return all[len(all)/2], nil
}

// inTurn runs two things by turns, since a machine's speed can drift by a fifth within
// seconds, and returns the pair with the median ratio.
func (b *bench) inTurn(ours, baseline func() (outcome, error)) (outcome, outcome, error) {
	var pairs [][2]outcome
	for start := time.Now(); len(pairs) < b.runs; {
		theirs, err := baseline()
		if err != nil {
			return outcome{}, outcome{}, err
		}
		own, err := ours()
		if err != nil {
			return outcome{}, outcome{}, err
		}
		if pairs = append(pairs, [2]outcome{own, theirs}); len(pairs)%2 == 1 && time.Since(start)+2*(own.elapsed+theirs.elapsed) > patience {
			break
		}
	}
	ratio := func(pair [2]outcome) float64 { return pair[0].elapsed.Seconds() / pair[1].elapsed.Seconds() }
	slices.SortFunc(pairs, func(x, y [2]outcome) int { return cmp.Compare(ratio(x), ratio(y)) })
	return pairs[len(pairs)/2][0], pairs[len(pairs)/2][1], nil
}

func (b *bench) diskCache() string { return filepath.Join(b.cache, "disk-cache") }

func (b *bench) emptyCache() error { return os.RemoveAll(b.diskCache()) }

// tracefin returns a command of one of our builds. It ignores the user's settings, and
// finds its disk cache empty.
func (b *bench) tracefin(ctx context.Context, build string, args ...string) *exec.Cmd {
	cmd := b.tracefinAgain(ctx, build, args...)
	cmd.Err = cmp.Or(cmd.Err, b.emptyCache())
	return cmd
}

// tracefinAgain is [bench.tracefin] with the cache that the last command left.
func (b *bench) tracefinAgain(ctx context.Context, build string, args ...string) *exec.Cmd {
	program := filepath.Join(b.bin, build)
	if absolute, err := filepath.Abs(program); err == nil {
		program = absolute
	}
	cmd := command(ctx, program, args...)
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+filepath.Join(b.cache, "no-settings"), "XDG_CACHE_HOME="+b.diskCache())
	return cmd
}

// first returns a run of a subcommand with an empty cache.
func (b *bench) first(ctx context.Context, args ...string) func() (outcome, error) {
	return func() (outcome, error) { return capture(b.tracefin(ctx, "tracefin-nogui", args...)) }
}

// again returns a run of a subcommand with the cache that the last one left.
func (b *bench) again(ctx context.Context, args ...string) func() (outcome, error) {
	return func() (outcome, error) { return capture(b.tracefinAgain(ctx, "tracefin-nogui", args...)) }
}

// ours times a subcommand on an input. finish is capture or timeCommand.
func (b *bench) ours(ctx context.Context, finish func(*exec.Cmd) (outcome, error), in input, args ...string) (outcome, error) {
	path, err := b.warm(ctx, in)
	if err != nil {
		return outcome{}, err
	}
	return b.median(func() (outcome, error) {
		return finish(b.tracefin(ctx, "tracefin-nogui", append(slices.Clip(args), path)...))
	})
}

// count times report --count with a selection.
func (b *bench) count(ctx context.Context, in input, selection ...string) (outcome, error) {
	return b.ours(ctx, capture, in, append([]string{"report", "--count"}, selection...)...)
}
