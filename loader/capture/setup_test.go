package capture

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestValidateSaysWhatIsWrong(t *testing.T) {
	for want, spoil := range map[string]func(*Setup){
		"nothing to record":          func(s *Setup) { s.Instances = nil },
		`instance "b": there is not`: func(s *Setup) { s.Instances = append(s.Instances, Instance{Name: "b"}) },
		"two instances":              func(s *Setup) { s.Instances = append(s.Instances, s.Instances[0]) },
		"choose another":             func(s *Setup) { s.Instances[0].Name = "top" },
		"no slash":                   func(s *Setup) { s.Instances[0].Name = "../x" },
		"not ftrace or perf":         func(s *Setup) { s.Source = "bpf" },
		"not continuous":             func(s *Setup) { s.Mode = "fast" },
		"negative":                   func(s *Setup) { s.Duration = -1 },
		"numbered from 0":            func(s *Setup) { s.CPUs = []int{MaxCPUs} },
		"adds a stream of that name": func(s *Setup) { s.Stacks, s.Instances[0].Name = true, "samples" },
		"no command to limit":        func(s *Setup) { s.OnlyCommand = true },
		"needs the time":             func(s *Setup) { s.SliceName = "a" },
		"tracer needs the ftrace":    func(s *Setup) { s.Source, s.Instances[0].Tracer = Perf, "function" },
		"functions need a tracer":    func(s *Setup) { s.Instances[0].Functions = []string{"vfs_*"} },
		"need the flight mode":       func(s *Setup) { s.Snapshots = 1 },
		"not one line":               func(s *Setup) { s.Instances[0].Events[0].Filter = "a\nb" },
		"not UTF-8":                  func(s *Setup) { s.Command = []string{"cat", "\xff"} },
	} {
		setup := Setup{Instances: []Instance{Presets()[0].Instance}}
		spoil(&setup)
		assert.ErrorContains(t, setup.Validate(), want)
	}
	for _, preset := range Presets() {
		assert.NoError(t, Setup{Instances: []Instance{preset.Instance}}.Validate(), preset.Name)
	}
}

func TestAHostIsNeverAnOptionOrACommand(t *testing.T) {
	for _, host := range []string{"", "-oProxyCommand=x", "a@-b", "a b", "a;b", "$(a)", "`a`", "a\n"} {
		assert.Error(t, Target{Launcher: SSH, Host: host}.Validate(), host)
	}
	for _, host := range []string{"board", "root@board-2.lan", "ssh://me@[fe80::1%eth0]:2222"} {
		assert.NoError(t, Target{Launcher: SSH, Host: host}.Validate(), host)
	}
}

const savedFixture = "testdata/setup-v1.json"

var savedWanted = Setup{
	Source: Ftrace,
	Instances: []Instance{
		{Events: []Event{{Name: "sched:sched_switch", Filter: "next_prio < 100"}, {Name: "irq", Optional: true}}},
		{Name: "calls", Tracer: "function_graph", Functions: []string{"vfs_*"}},
	},
	PIDs: []int{1}, Command: []string{"sleep", "1"}, CPUs: []int{0, 2}, Clock: "mono", BufferBytes: 8 << 20, SampleHz: 99,
	Text: true, Mode: Flight, Duration: time.Minute, MaxBytes: 1 << 30, SnapshotLatency: time.Millisecond, Snapshots: 2,
}

func TestVersion1LoadsHoweverAnEditorSavedIt(t *testing.T) {
	data, err := os.ReadFile(savedFixture)
	require.NoError(t, err)
	wide := []byte("\xff\xfe")
	for _, letter := range data {
		wide = append(wide, letter, 0)
	}
	for _, text := range []string{string(data), "\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n"), string(wide)} {
		got, err := readSetup(strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, savedWanted, got)
	}
}

func TestACommandInVersion1StillLimitsTheRecording(t *testing.T) {
	for version, want := range map[string]bool{"1": true, "2": false} {
		got, err := readSetup(strings.NewReader(`{"version":` + version + `,"command":["ls"]}`))
		require.NoError(t, err)
		assert.Equal(t, want, got.OnlyCommand)
	}
}

func TestVersion2Loads(t *testing.T) {
	want := savedWanted
	want.OnlyCommand, want.AvoidCPUs, want.Stacks, want.SnapshotSlice, want.SliceName = true, []int{2}, true, 20*time.Millisecond, "frame*"
	want.SnapshotEvents = []Event{{Name: "block_rq_complete", Filter: "error != 0"}}
	got, err := Load("testdata/setup-v2.json")
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestLoadNamesTheFileAndTheCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bad.json")
	for text, want := range map[string]string{
		"": "not a saved setup", "{}": "no version", `{"version":3,"new":1}`: "has version 3", `{"version":1,"clok":"x"}`: `"clok"`,
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := Load(path)
		assert.ErrorContains(t, err, path+": ")
		assert.ErrorContains(t, err, want)
	}
}

func TestAShelfKeepsSetupsByName(t *testing.T) {
	shelf := Shelf(filepath.Join(t.TempDir(), "not", "yet"))
	names, err := shelf.List()
	require.NoError(t, err)
	assert.Empty(t, names)
	for _, name := range []string{"wake-ups 2", "wake-ups", "wake-ups"} {
		require.NoError(t, shelf.Save(name, savedWanted))
	}
	for _, name := range []string{"", "../out", ".hidden", "a\nb"} {
		assert.ErrorContains(t, shelf.Save(name, savedWanted), "cannot name a setup")
	}
	names, err = shelf.List()
	require.NoError(t, err)
	assert.Equal(t, []string{"wake-ups", "wake-ups 2"}, names)
	got, err := shelf.Load("wake-ups")
	require.NoError(t, err)
	assert.Equal(t, savedWanted, got)
}

func TestATailKeepsOnlyTheEnd(t *testing.T) {
	var tail Tail
	for _, size := range []int{1, TailSize, 3 * TailSize, TailSize - 1, 7} {
		_, _ = tail.Write(append(bytes.Repeat([]byte("x"), size), "end"...))
		assert.True(t, strings.HasSuffix(tail.String(), "xend"))
		assert.LessOrEqual(t, len(tail.text), 2*TailSize)
	}
	assert.Len(t, tail.String(), TailSize)
}

func FuzzSavedSetup(f *testing.F) {
	data, err := os.ReadFile(savedFixture)
	require.NoError(f, err)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		if setup, err := readSetup(bytes.NewReader(data)); err == nil && setup.Validate() == nil {
			assert.NotContains(t, CommandLine(setup, Target{}, "out"), "\x00")
		}
	})
}
