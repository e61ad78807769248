//go:build unix

package plugins_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
)

func TestTheGuideWorksInAnOutsideModule(t *testing.T) {
	folder, transcripts := saveGuide(t)
	project, err := filepath.Abs("..")
	require.NoError(t, err)
	// The project's own requirements stand in for "go mod tidy", which needs the network.
	for _, path := range []string{"../go.mod", "../go.sum", testrecordings.Path(guideRecording)} {
		contents, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, filepath.Base(path)), contents, 0o600))
	}
	run := func(environment []string, name string, args ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), name, args...)
		command.Dir, command.Env = folder, append(os.Environ(), environment...)
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s\n%s", command, output)
		return string(output)
	}
	const module = "github.com/tracefin/tracefin"
	offline := []string{"GOPROXY=off", "GOWORK=off", "GOFLAGS=-tags=nogui -buildvcs=false", "CGO_ENABLED=0"}
	run(offline, "go", "mod", "edit", "-module", "example.com/mytracefin", "-require", module+"@v0.0.0", "-replace", module+"="+project)
	run(offline, "go", "build")
	assert.Contains(t, run(offline, "go", "test", "-v", "-vet=off"), "--- PASS: TestPlugins")

	// Stock tracefin is this one without its plugin.
	const stock = `tracefin() { ./mytracefin "$@" --no-plugin written; }; `
	require.Len(t, transcripts, 5)
	for _, transcript := range transcripts {
		command, want, _ := strings.Cut(strings.TrimPrefix(transcript, "$ "), "\n")
		assert.Equal(t, want, run([]string{"HOME=" + folder, "XDG_CONFIG_HOME=" + folder}, "sh", "-c", stock+command), command)
	}
	assert.FileExists(t, filepath.Join(folder, "queue.png"))
}
