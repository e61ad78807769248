package guestcheck

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	tracefs = "/sys/kernel/tracing/"
	// patience is generous, since the guest is emulated.
	patience = 60 * time.Second
)

// piped has the recorder run as a second process, as it does under sudo or ssh.
var piped = []string{"--via", "direct", "--program", "/usr/local/bin/tracefin"}

func inGuest(t *testing.T) {
	t.Helper()
	if host, _ := os.Hostname(); os.Getenv("TRACEFIN_GUEST") == "" || host != "guest" {
		t.Skip("needs the guest of make check-capture")
	}
}

// transcript is what a process has printed so far.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// run is one of tracefin record, or of trace-cmd record.
type run struct {
	*exec.Cmd
	transcript
	t    *testing.T
	file string
	// gate is a pipe that the run's command waits on.
	gate string
}

func newRun(t *testing.T, program string, args ...string) *run {
	dir := t.TempDir()
	r := &run{t: t, file: filepath.Join(dir, "out.dat"), gate: filepath.Join(dir, "gate")}
	if at := slices.Index(args, "-o"); at >= 0 {
		r.file = args[at+1]
	} else {
		args = append([]string{"-o", r.file}, args...)
	}
	r.Cmd = exec.Command(program, append([]string{"record"}, args...)...)
	r.Stdout, r.Stderr = &r.transcript, &r.transcript
	t.Cleanup(func() {
		if r.Process != nil && r.ProcessState == nil {
			_ = r.Process.Signal(syscall.SIGCONT)
			_ = r.Process.Signal(syscall.SIGTERM)
			r.end()
		}
	})
	return r
}

// record runs tracefin record to its end, and returns its exit status.
func record(t *testing.T, args ...string) (*run, int) {
	r := newRun(t, "tracefin", args...)
	require.NoError(t, r.Start())
	return r, r.end()
}

// start returns once tracefin is tracing all tasks.
func start(t *testing.T, args ...string) *run {
	return newRun(t, "tracefin", slices.Concat(args, []string{"--"})...).begin()
}

func (r *run) begin() *run {
	r.t.Helper()
	require.NoError(r.t, syscall.Mkfifo(r.gate, 0o600))
	r.Args = append(r.Args, "sh", "-c", `echo ready; read line <"$0"`, r.gate)
	require.NoError(r.t, r.Start())
	r.await("ready\n")
	return r
}

func (r *run) await(text string) {
	r.t.Helper()
	require.Eventually(r.t, func() bool { return strings.Contains(r.output(), text) }, patience, 50*time.Millisecond, "%q in %s", text, &r.transcript)
}

func (r *run) output() string { return r.transcript.String() }

func (r *run) signal(s syscall.Signal) { require.NoError(r.t, r.Process.Signal(s)) }

// finish lets the command end, and expects success.
func (r *run) finish() {
	r.t.Helper()
	gate, err := os.OpenFile(r.gate, os.O_RDWR, 0)
	require.NoError(r.t, err)
	_, err = gate.WriteString("\n")
	require.NoError(r.t, err)
	require.Zero(r.t, r.end(), r.output())
	require.NoError(r.t, gate.Close())
}

// end waits for the process, and for any other that shares its output.
func (r *run) end() int {
	r.WaitDelay = patience
	defer time.AfterFunc(patience, func() { _ = r.Process.Kill() }).Stop()
	_ = r.Wait()
	return r.ProcessState.ExitCode()
}

var summaryLine = regexp.MustCompile(`([\d,]+) events? in .* ([\d,]+) lost`)

// summary returns the kernel's counts, as tracefin printed them.
func (r *run) summary() (events, lost int) {
	match := summaryLine.FindStringSubmatch(r.output())
	require.NotNil(r.t, match, r.output())
	return number(match[1]), number(match[2])
}

func (r *run) report() string { return output(r.t, "tracefin", "report", "-t", r.file) }

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stderr = &complaints
	text, err := cmd.Output()
	require.NoError(t, err, complaints.String())
	return string(text)
}

func number(text string) int {
	n, _ := strconv.ParseInt(strings.ReplaceAll(text, ",", ""), 0, 64)
	return int(n)
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(tracefs + name)
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, name, value string) {
	t.Helper()
	require.NoError(t, os.WriteFile(tracefs+name, []byte(value), 0))
}
