//go:build unix

package cli_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/cli"
	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/serve"
	"github.com/tracefin/tracefin/loader/capture/wire"
	"github.com/tracefin/tracefin/loader/live/capturetest"
)

// init lets the test binary be a recorder, which replays a file and traces nothing,
// and be the process that analyses a snapshot.
func init() {
	if len(os.Args) > 1 && os.Args[1] == "findings" {
		os.Exit(cli.Program{Stdout: os.Stdout, Stderr: os.Stderr}.Run(context.Background(), os.Args[1:]))
	}
	if !slices.Equal(os.Args[1:], []string{"record", "--serve"}) {
		return
	}
	fake, err := capturetest.New(cmp.Or(os.Getenv("TRACEFIN_REPLAYS"), lossy), 2)
	if err == nil {
		err = serve.Run(context.Background(), os.Stdin, os.Stdout, func(wire.Request) capture.Recorder { return scripted{fake} })
	}
	if err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// scripted does what its setup's command names.
type scripted struct{ *capturetest.Recorder }

func (s scripted) Record(ctx context.Context, setup capture.Setup, snapshot <-chan struct{}, sink capture.Sink) error {
	return s.Recorder.Record(ctx, setup, snapshot, scriptedSink{sink, s, setup.Command[0]})
}

type scriptedSink struct {
	capture.Sink
	fake   scripted
	script string
}

func (s scriptedSink) Begin(machine capture.Machine, buffers []capture.Buffer) error {
	if s.script == "refuse" {
		return errors.New("no such event")
	}
	go func() {
		switch s.script {
		case "finish":
			s.fake.Send(func(to capture.Sink) error {
				return errors.Join(to.Output([]byte("hello\n")), to.Note("mind \x1b[2Jthis"))
			})
			s.fake.Finish(nil)
		case "die":
			s.fake.Round()
			s.fake.Round()
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		case "fail":
			s.fake.Finish(errors.New("cannot run it"))
		case "signal":
			s.fake.Round()
		case "snapshots":
			s.fake.Finish(nil)
		}
	}()
	return s.Sink.Begin(machine, buffers)
}

// Status plays the user, who asks for a snapshot and then presses Ctrl+C.
func (s scriptedSink) Status(status capture.Status) error {
	if s.script == "snapshots" { // Each round is one.
		status.Snapshots = int(status.Elapsed / (100 * time.Millisecond))
		if err := s.Note("snapshot 2: a trigger"); err != nil {
			return err
		}
	}
	err := s.Sink.Status(status)
	if s.script == "signal" {
		return errors.Join(err, syscall.Kill(os.Getppid(), []syscall.Signal{syscall.SIGUSR1, syscall.SIGINT}[status.Snapshots]))
	}
	return err
}

func record(t *testing.T, out, script string) result {
	t.Helper()
	return run(t, "record", "--program", os.Args[0], "--preset", "sched", "-o", out, "--", script)
}

func namesIn(t *testing.T, folder string) (names []string) {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestRecordSavesAndRemovesOnlyItsOwnJournal(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.dat")
	require.NoError(t, os.WriteFile(out+".journal", []byte("older"), 0o600))
	got := record(t, out, "finish")
	require.Zero(t, got.status, got.stderr)
	assert.Equal(t, "hello\n", got.stdout)
	assert.Regexp(t, `^tracefin: mind [^\x1b]*this\ntracefin: .*out.dat: [1-9][\d,]+ events in 0.2 s, [1-9][\d,]* lost\n$`, got.stderr)
	assert.Equal(t, output(t, "report", "-t", lossy), output(t, "report", "-t", out))
	assert.Equal(t, []string{"out.dat", "out.dat.journal"}, namesIn(t, filepath.Dir(out)))
	assert.Equal(t, "older", string(read(t, out+".journal")))
}

func TestRecordTakesASnapshotAndStopsAtSignals(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.dat")
	got := record(t, out, "signal")
	require.Zero(t, got.status, got.stderr)
	assert.Contains(t, got.stderr, ", 1 snapshot\n")
	assert.Equal(t, output(t, "report", "--count", lossy), output(t, "report", "--count", out))
}

func TestEachSnapshotsOwnFindingsArePrinted(t *testing.T) {
	t.Setenv("TRACEFIN_REPLAYS", "../../testdata/planted/long-irq.plain.dat")
	out := filepath.Join(t.TempDir(), "out.dat")
	got := record(t, out, "snapshots")
	require.Zero(t, got.status, got.stderr)
	assert.Empty(t, got.stdout)
	parts := strings.Split(got.stderr, "the findings of snapshot ")
	require.Len(t, parts, 3, got.stderr)
	assert.Regexp(t, `(?s)snapshot 1:\n.*snapshot 2, from \d+\.\d+ on:\n`, got.stderr)
	// The fault is in one half of the recording.
	assert.Equal(t, 1, strings.Count(got.stderr, "long-irq: "), got.stderr)
	question := strings.Split(output(t, "findings", out), "\n")[1]
	require.Contains(t, question, "tracefin why --pid")
	assert.Contains(t, got.stderr, question)
	assert.Equal(t, []string{"out.dat"}, namesIn(t, filepath.Dir(out)))
}

func TestAfterARecorderDiesItsJournalConvertsAsTheMessageSays(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.dat")
	require.NoError(t, os.WriteFile(out, []byte("older"), 0o600))
	got := record(t, out, "die")
	assert.Equal(t, 1, got.status)
	assert.Contains(t, got.stderr, "ended without warning (signal: killed)")
	assert.Contains(t, got.stderr, "tracefin export --format dat -o "+out+" -- "+out+".journal")
	assert.Equal(t, "older", string(read(t, out)))
	for _, selection := range [][]string{nil, {"--cpu", "0"}} {
		require.Zero(t, run(t, slices.Concat([]string{"export"}, selection, []string{"--format", "dat", "-o", out, "--", out + ".journal"})...).status)
		assert.Equal(t, output(t, append([]string{"report", "-t", lossy}, selection...)...), output(t, "report", "-t", out))
	}
}

func TestRecordRefusesBeforeItRecordsAndLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	for out, want := range map[string]string{
		filepath.Join(folder, "absent", "out.dat"): "out.dat: no such file or directory",
		folder:                           "it is not a plain file",
		filepath.Join(folder, "out.dat"): "no such event",
	} {
		got := record(t, out, "refuse")
		assert.Equal(t, 1, got.status)
		assert.Contains(t, got.stderr, want)
	}
	assert.Equal(t, result{1, "", "tracefin: cannot run it\n"}, record(t, filepath.Join(folder, "out.dat"), "fail"))
	assert.Empty(t, namesIn(t, folder))
	for want, args := range map[string][]string{
		"nothing to record": {"-B", "x"}, "standard output": {"-e", "a", "-o", "-"}, "follows the -e": {"-f", "a"},
		"the presets are": {"--preset", "a"}, "not a size": {"-b", "1x"}, "not a host": {"--host", "-oa"}, "alone": {"--serve", "-e", "a"},
	} {
		got := run(t, append([]string{"record", "--program", os.Args[0]}, args...)...)
		assert.Equal(t, 2, got.status)
		assert.Contains(t, got.stderr, want)
	}
}

func TestRecordListsWhatTheTargetHas(t *testing.T) {
	listed := output(t, "record", "--program", os.Args[0], "--list")
	for _, line := range []string{"preset sched\n", "\ntracer wakeup\n", "\nclock mono\n", "\nevent sched:sched_switch\n"} {
		assert.Contains(t, listed, line)
	}
}
