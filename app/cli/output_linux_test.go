package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/cli"
)

const argumentsVariable = "TRACEFIN_TEST_ARGUMENTS"

// TestAsAProgram is the program that the other tests here start, since signals and limits are a process's.
func TestAsAProgram(t *testing.T) {
	arguments := os.Getenv(argumentsVariable)
	if arguments == "" {
		t.Skip("it runs only as a child of another test")
	}
	syscall.Exit(cli.Program{Stdout: os.Stdout, Stderr: os.Stderr}.Run(t.Context(), strings.Split(arguments, "\n")))
}

// program returns a command that runs tracefin after a line for the shell, and its standard error.
func program(t *testing.T, setUp string, args ...string) (*exec.Cmd, *strings.Builder) {
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "sh", "-c", setUp+"\n"+`exec "$0" -test.run '^TestAsAProgram$'`, os.Args[0])
	command.Env = append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir(), argumentsVariable+"="+strings.Join(args, "\n"))
	command.Stderr = &stderr
	return command, &stderr
}

func oldFile(t *testing.T, name string) (path string, checkKept func()) {
	path = filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	return path, func() {
		t.Helper()
		left, err := os.ReadDir(filepath.Dir(path))
		require.NoError(t, err)
		assert.Len(t, left, 1)
		assert.Equal(t, "old", string(read(t, path)))
	}
}

func TestAFullDiskKeepsTheOldFile(t *testing.T) {
	for name, verb := range map[string]string{"a.dat": "export", "a.json": "export", "a.parquet": "export", "a.csv": "export", "a.png": "render"} {
		out, checkKept := oldFile(t, name)
		command, stderr := program(t, "ulimit -f 2", verb, "-o", out, mono)
		assert.EqualError(t, command.Run(), "exit status 1")
		assert.Equal(t, "tracefin: cannot write "+out+": file too large\n", stderr.String())
		checkKept()
	}
}

var fileWriters = []string{"render -o -", "export -o - --format chrome", "export -o - --format parquet", "export -o - --format csv"}

func TestAFullStandardOutputIsAFailure(t *testing.T) {
	isolate(t)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	require.NoError(t, err)
	defer func() { require.NoError(t, full.Close()) }()
	for _, args := range append([]string{"info", "report", "report --count", "latency", "latency --format csv"}, fileWriters...) {
		var stderr strings.Builder
		assert.Equal(t, 1, cli.Program{Stdout: full, Stderr: &stderr}.Run(t.Context(), append(strings.Fields(args), mono)), args)
		assert.Equal(t, "tracefin: cannot write the output: no space left on device\n", stderr.String(), args)
	}
}

func TestAClosedPipeFailsAFileAndEndsTextQuietly(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer func() { require.NoError(t, writer.Close()) }()
	for _, args := range append([]string{"report"}, fileWriters...) {
		command, stderr := program(t, "", append(strings.Fields(args), mono)...)
		command.Stdout = writer
		if err := command.Run(); args == "report" {
			assert.EqualError(t, err, "signal: broken pipe")
			assert.Empty(t, stderr.String())
		} else {
			assert.EqualError(t, err, "exit status 1", args)
			assert.Equal(t, "tracefin: cannot write the output: broken pipe\n", stderr.String(), args)
		}
	}
}

func TestAnInterruptLeavesNoTemporaryFile(t *testing.T) {
	// The script keeps the export going for far longer than a signal takes to arrive.
	slow := filepath.Join(t.TempDir(), "slow.star")
	require.NoError(t, os.WriteFile(slow, []byte("def f(e):\n  for i in range(20000): pass\ndecorate('*', f)"), 0o600))
	out, checkKept := oldFile(t, "out.csv")
	command, stderr := program(t, "", "export", "--plugin", slow, "-o", out, mono)
	require.NoError(t, command.Start())
	require.Eventually(t, func() bool {
		entries, _ := os.ReadDir(filepath.Dir(out))
		return len(entries) > 1
	}, time.Minute, time.Millisecond)
	require.NoError(t, command.Process.Signal(os.Interrupt))
	assert.EqualError(t, command.Wait(), "exit status 1")
	assert.Equal(t, "tracefin: interrupted: "+out+" is not written\n", stderr.String())
	checkKept()
}
