package cli

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/capture"
)

func parseRecord(args ...string) (*recordFlags, error) {
	f, flags := &recordFlags{}, pflag.NewFlagSet("record", pflag.ContinueOnError)
	f.register(flags)
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	return f, f.complete(flags.Args())
}

// chooser makes setups, of which some are valid.
type chooser struct{ *rand.Rand }

func oneOf[T comparable](c chooser, choices ...T) T { return choices[c.IntN(len(choices))] }

// rarely returns a value or, more often, its zero.
func rarely[T comparable](c chooser, value T) T {
	var zero T
	return oneOf(c, value, zero, zero, zero)
}

func (c chooser) word() string {
	return oneOf(c, "", "", "-", "--", "~", "#") + oneOf(c, "sched", "a b", "it's", `"$x" \`, "*:?", "a,b", "é=1", "`a`;|&<(!")
}

func (c chooser) numbers() (all []int) {
	for range rarely(c, 6) {
		all = append(all, c.IntN(4))
	}
	return all
}

func (c chooser) instance() capture.Instance {
	in := capture.Instance{Name: oneOf(c, "", c.word()), Tracer: rarely(c, oneOf(c, "function_graph", c.word()))}
	for range c.IntN(4) {
		if presets := capture.Presets(); c.IntN(3) == 0 {
			in.Events = append(in.Events, presets[c.IntN(len(presets))].Instance.Events...)
		} else {
			in.Events = append(in.Events, capture.Event{Name: c.word(), Filter: rarely(c, c.word()), Optional: rarely(c, true)})
		}
	}
	for range rarely(c, 2) {
		in.Functions = append(in.Functions, c.word())
	}
	return in
}

func (c chooser) setup() capture.Setup {
	size := func() int64 { return rarely(c, c.Int64N(5000)<<c.IntN(32)) }
	span := func() time.Duration { return rarely(c, time.Duration(c.Int64N(1<<c.IntN(50)))) }
	s := capture.Setup{
		Source: oneOf(c, "", capture.Ftrace, capture.Perf), Mode: oneOf(c, "", capture.OneShot, capture.Flight, capture.Flight),
		PIDs: c.numbers(), CPUs: c.numbers(), OnlyCommand: rarely(c, true), AvoidCPUs: c.numbers(), Stacks: rarely(c, true),
		SnapshotSlice: span(), SliceName: rarely(c, c.word()), Clock: rarely(c, c.word()), Text: rarely(c, true),
		BufferBytes: size(), MaxBytes: size(), Duration: span(), SnapshotLatency: span(), Snapshots: rarely(c, 3), SampleHz: rarely(c, 99),
	}
	for range 1 + c.IntN(3) {
		s.Instances = append(s.Instances, c.instance())
	}
	for range rarely(c, 2) {
		s.SnapshotEvents = append(s.SnapshotEvents, capture.Event{Name: c.word(), Filter: rarely(c, c.word())})
	}
	for range rarely(c, 3) {
		s.Command = append(s.Command, oneOf(c, c.word(), "", "two\nlines", "-o"))
	}
	return s
}

func TestTheCommandLineOfASetupGivesThatSetup(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no shell to split the words")
	}
	c, script := chooser{rand.New(rand.NewPCG(6, 6))}, `tracefin() { shift; printf '%s\0' "$@"; printf '\1'; }`
	var want []recordFlags
	for len(want) < 500 {
		f := recordFlags{setup: c.setup(), out: c.word(), target: oneOf(c, capture.Target{}, capture.Target{Launcher: capture.Sudo, Program: c.word()},
			capture.Target{Launcher: capture.SSH, Host: "me@[::1]", RemoteSudo: true})}
		if f.setup.Validate() == nil {
			want, script = append(want, f), script+"\n"+capture.CommandLine(f.setup, f.target, f.out)
		}
	}
	shell := exec.Command("sh")
	shell.Stdin, shell.Dir = strings.NewReader(script), t.TempDir()
	split, err := shell.Output()
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSuffix(string(split), "\x00\x01"), "\x00\x01")
	require.Len(t, lines, len(want))
	for i, line := range lines {
		got, err := parseRecord(strings.Split(line, "\x00")...)
		require.NoError(t, err, "%q", line)
		got.instance = ""
		require.Equal(t, want[i], *got, "%q", line)
	}
}

func TestACommandLineNamesItsPresets(t *testing.T) {
	presets := capture.Presets()
	in := capture.Instance{Events: slices.Concat(presets[2].Instance.Events, presets[5].Instance.Events)}
	assert.Equal(t, "tracefin record --preset rt --preset syscalls --cpu 0-2,5 -b 8M -o 'my trace.dat'",
		capture.CommandLine(capture.Setup{Instances: []capture.Instance{in}, CPUs: []int{0, 1, 2, 5}, BufferBytes: 8 << 20}, capture.Target{}, "my trace.dat"))
}

func TestTraceCmdsLettersMeanTheSame(t *testing.T) {
	f, err := parseRecord(strings.Fields("-e sched -f a>1 -f b<2 -B x -p function -l vfs_* -b 2000 -M 1,00000005 -P 7 -o out ls -l")...)
	require.NoError(t, err)
	assert.Equal(t, capture.Setup{
		Instances: []capture.Instance{
			{Events: []capture.Event{{Name: "sched", Filter: "(a>1) && (b<2)"}}}, {Name: "x", Tracer: "function", Functions: []string{"vfs_*"}},
		},
		BufferBytes: 2000 << 10, CPUs: []int{0, 2, 32}, PIDs: []int{7}, Command: []string{"ls", "-l"},
	}, f.setup)
}

func TestFlagsAddToASavedSetup(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	saved, path := capture.Setup{Instances: []capture.Instance{{Tracer: "function"}}, Clock: "mono", Text: true}, filepath.Join(t.TempDir(), "s")
	require.NoError(t, capture.Save(path, saved))
	require.NoError(t, capture.UserShelf().Save("mine", saved))
	saved.Instances[0].Events, saved.Clock = []capture.Event{{Name: "irq"}}, "perf"
	for _, name := range []string{path, "mine"} {
		f, err := parseRecord("-o", "out", "--setup", name, "-e", "irq", "-C", "perf")
		require.NoError(t, err)
		assert.Equal(t, saved, f.setup)
	}
	_, err := parseRecord("-e", "irq", "--setup", "mine")
	assert.ErrorContains(t, err, "put it first")
	_, err = parseRecord("--setup", "yours")
	assert.ErrorContains(t, err, "no such file, and no setup")
}

func TestNoFlagsRecordEveryTasksCausesIntoANewFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, want := range []string{"trace.dat", "trace.2.dat"} {
		f, err := parseRecord("--", "true")
		require.NoError(t, err)
		assert.Equal(t, capture.Setup{Instances: []capture.Instance{capture.Presets()[0].Instance}, Command: []string{"true"}}, f.setup)
		assert.Equal(t, want, f.out)
		require.NoError(t, os.WriteFile(f.out, nil, 0o600))
	}
}
