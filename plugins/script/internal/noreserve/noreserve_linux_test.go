package noreserve_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The order of initialisation is the whole program's, so this runs the real one.
func TestALimitOnAddressesIsLeftToTheTrace(t *testing.T) {
	t.Chdir("../../../..")
	program := filepath.Join(t.TempDir(), "tracefin")
	build := exec.Command("go", "build", "-tags", "nogui", "-buildvcs=false", "-ldflags=-w", "-o", program, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	run := exec.Command("sh", "-c", `ulimit -v 8000000 && exec "$0" report testdata/rt-hog.dat`, program)
	run.Env = append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir())
	rows, err := run.StdoutPipe()
	require.NoError(t, err)
	run.Stderr = run.Stdout
	require.NoError(t, run.Start())
	defer func() { _, _ = rows.Close(), run.Wait() }()
	// The report is far longer than the pipe, so the program stays until that is closed.
	start := make([]byte, 200)
	_, err = rows.Read(start)
	require.NoError(t, err)
	assert.NotContains(t, string(start), "Starlark")

	limits, err := os.ReadFile(fmt.Sprintf("/proc/%d/limits", run.Process.Pid))
	require.NoError(t, err)
	assert.Regexp(t, `Max address space +8192000000 `, string(limits))
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", run.Process.Pid))
	require.NoError(t, err)
	var pages int64
	_, err = fmt.Sscan(string(statm), &pages)
	require.NoError(t, err)
	assert.Less(t, pages*int64(os.Getpagesize()), int64(4<<30))
}
