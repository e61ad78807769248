package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// complete returns what a shell is offered for the last word, and whether it may offer files.
func complete(t *testing.T, words ...string) (offered []string, files bool) {
	t.Helper()
	got := runAsIs(t, append([]string{cobra.ShellCompNoDescRequestCmd}, words...)...)
	lines := strings.Fields(got.stdout)
	var directive cobra.ShellCompDirective
	_, err := fmt.Sscanf(lines[len(lines)-1], ":%d", &directive)
	require.NoError(t, err)
	return lines[:len(lines)-1], directive&cobra.ShellCompDirectiveNoFileComp == 0
}

func TestCompletions(t *testing.T) {
	scripts := filepath.Join(isolate(t), "tracefin", "plugins")
	require.NoError(t, os.MkdirAll(scripts, 0o700))
	for _, name := range []string{"mine.star", "mine$(too).star"} {
		require.NoError(t, os.WriteFile(filepath.Join(scripts, name), nil, 0o600))
	}
	for _, c := range []struct {
		words   []string
		offered string
		files   bool
	}{
		{[]string{"lat"}, "latency", true},
		{[]string{"trace.dat", ""}, "", true},
		{[]string{"-s", ""}, "", true},
		{[]string{"report", ""}, "", true},
		{[]string{"render", "-o", ""}, "", true},
		{[]string{"report", "--format", ""}, "text jsonl csv", false},
		{[]string{"latency", "--format", "j"}, "jsonl", false},
		{[]string{"export", "--format", ""}, "dat chrome parquet csv", false},
		{[]string{"info", "--memory", "5"}, "512M", false},
		{[]string{"report", "--from", ""}, "", false},
		{[]string{"table", "thr"}, "thread thread_state", true},
		{[]string{"export", "--table", "wa"}, "wait", false},
		{[]string{"diff", "--format", "m"}, "markdown", false},
		{[]string{"report", "--plugin", "sc"}, "sched", true},
		{[]string{"-u", "mi"}, "mine", false},
		{[]string{"report", instances, "--stream", ""}, "calls empty irqs top", false},
		{[]string{"report", instances, "--event", "softirq_e"}, "softirq_entry softirq_exit", false},
		{[]string{instances, "--cpu", ""}, "0 1 2 3", false},
		{[]string{"report", "-", "missing.dat", "--stream", ""}, "", false},
		{[]string{"report", "run_test.go", "--stream", ""}, "", false},
		{[]string{"record", "--via", ""}, "direct pkexec sudo ssh", false},
		{[]string{"record", "--mode", ""}, "continuous one-shot flight", false},
		{[]string{"record", "--preset", "sc"}, "sched", false},
		{[]string{"record", "--clock", "m"}, "mono", false},
		{[]string{"completion", "f"}, "fish", false},
	} {
		offered, files := complete(t, c.words...)
		assert.Equal(t, c.offered, strings.Join(offered, " "), c.words)
		assert.Equal(t, c.files, files, c.words)
	}
}

func TestEachShellHasItsScript(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		assert.Contains(t, output(t, "completion", shell), "# "+shell+" completion")
	}
	assert.Equal(t, 2, run(t, "completion", "csh").status)
	assert.Equal(t, 2, run(t, "completion").status)
}
