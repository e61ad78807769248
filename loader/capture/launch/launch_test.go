//go:build unix

package launch_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/launch"
	"github.com/tracefin/tracefin/loader/capture/serve"
	"github.com/tracefin/tracefin/loader/capture/wire"
)

// TestMain lets the test binary be the recorder.
func TestMain(m *testing.M) {
	if !slices.Equal(os.Args[1:], []string{"record", "--serve"}) {
		os.Exit(m.Run())
	}
	if serve.Run(context.Background(), os.Stdin, os.Stdout, func(r wire.Request) capture.Recorder { return parrot(r) }) != nil {
		syscall.Exit(1)
	}
	syscall.Exit(0) // The race detector would linger for a second.
}

// parrot is a recorder that tells in notes what it hears.
type parrot wire.Request

func (parrot) Describe(context.Context) (capture.Catalog, error) {
	return capture.Catalog{Uname: "Parrot"}, nil
}

func (p parrot) Record(ctx context.Context, setup capture.Setup, snapshot <-chan struct{}, sink capture.Sink) error {
	if setup.Clock == "bad" {
		return errors.New("no such clock")
	}
	err := errors.Join(sink.Note(fmt.Sprint(os.Getpid())), sink.Note(fmt.Sprintf("%q in %q", setup.Command, p.Dir)))
	for err == nil {
		select {
		case <-snapshot:
			err = sink.Note("snapshot")
		case <-ctx.Done():
			return sink.Note("last words")
		}
	}
	return err
}

// notes is a sink for a parrot.
type notes struct {
	capture.Sink
	heard chan string
}

func (n notes) Note(note string) error {
	n.heard <- note
	return nil
}

var anySetup = capture.Setup{Instances: []capture.Instance{{Tracer: "nop"}}, Command: []string{"echo", `$(a) 'b' "c"; d`}}

type session struct {
	heard             chan string
	snapshot, abandon chan struct{}
	stop              context.CancelFunc
	ended             chan error
}

func begin(t *testing.T, target capture.Target) session {
	ctx, stop := context.WithCancel(t.Context())
	s := session{make(chan string, 9), make(chan struct{}), make(chan struct{}), stop, make(chan error, 1)}
	go func() {
		defer close(s.heard)
		s.ended <- launch.Recorder(target, s.abandon).Record(ctx, anySetup, s.snapshot, notes{heard: s.heard})
	}()
	return s
}

func (s session) pid(t *testing.T) (pid int) {
	_, err := fmt.Sscan(<-s.heard, &pid)
	require.NoError(t, err)
	return pid
}

// fakeLaunchers makes the only pkexec, sudo and ssh in PATH some scripts, and
// returns what they have been called with. With no script they run the command.
func fakeLaunchers(t *testing.T, script string) (calls func() string) {
	folder := t.TempDir()
	log := filepath.Join(folder, "log")
	for name, passOn := range map[string]string{
		"pkexec": `case $1 in --*) shift; esac; exec "$@"`,
		"sudo":   `until [ "$1" = -- ]; do shift; done; shift; exec "$@"`,
		"ssh":    `until [ "$1" = -- ]; do shift; done; shift 2; echo 'Welcome!'; cd; exec /bin/sh -c "$*"`,
	} {
		if script != "" {
			passOn = script
		}
		text := fmt.Sprintf("#!/bin/sh\necho %s \"$@\" >>%s\n%s\n", name, capture.Quote(log), passOn)
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o700))
	}
	t.Setenv("PATH", folder)
	t.Setenv("SUDO_ASKPASS", "")
	t.Setenv("SSH_ASKPASS", "")
	return func() string {
		text, _ := os.ReadFile(log)
		return strings.TrimSpace(strings.ReplaceAll(string(text), self(t), "SELF"))
	}
}

func self(t *testing.T) string {
	path, err := os.Executable()
	require.NoError(t, err)
	return path
}

func TestEachLauncherRunsAConstantCommandAndPassesTheRestAsData(t *testing.T) {
	const ssh = "ssh -T -o ServerAliveInterval=15 "
	here, _ := os.Getwd()
	for _, c := range []struct {
		target             capture.Target
		askpass, want, dir string
	}{
		{target: capture.Target{}},
		{target: capture.Target{Launcher: capture.Pkexec}, want: "pkexec --disable-internal-agent SELF record --serve", dir: here},
		{target: capture.Target{Launcher: capture.Pkexec, Terminal: true}, want: "pkexec SELF record --serve", dir: here},
		{target: capture.Target{Launcher: capture.Sudo}, want: "sudo -n -- SELF record --serve", dir: here},
		{target: capture.Target{Launcher: capture.Sudo}, askpass: "ask", want: "sudo -A -- SELF record --serve", dir: here},
		{target: capture.Target{Launcher: capture.Sudo, Terminal: true}, askpass: "ask", want: "sudo -- SELF record --serve", dir: here},
		{target: capture.Target{Launcher: capture.SSH, Host: "b", Program: self(t)}, want: ssh + "-o BatchMode=yes -- b SELF record --serve"},
		{
			target: capture.Target{Launcher: capture.SSH, Host: "b", Program: self(t), RemoteSudo: true, Terminal: true},
			want:   ssh + "-- b sudo -n -- SELF record --serve\nsudo -n -- SELF record --serve",
		},
	} {
		calls := fakeLaunchers(t, "")
		t.Setenv("SUDO_ASKPASS", c.askpass)
		s := begin(t, c.target)
		s.pid(t)
		assert.Equal(t, fmt.Sprintf("%q in %q", anySetup.Command, c.dir), <-s.heard)
		s.snapshot <- struct{}{}
		assert.Equal(t, "snapshot", <-s.heard)
		s.stop()
		assert.Equal(t, "last words", <-s.heard)
		assert.NoError(t, <-s.ended)
		assert.Equal(t, c.want, calls())
	}
}

func TestARemotePathIsOneWordToTheShell(t *testing.T) {
	fakeLaunchers(t, "")
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{`it's a "$(path)"; *`, "-c"} {
		require.NoError(t, os.Symlink(self(t), filepath.Join(home, name)))
	}
	for _, program := range []string{`~/it's a "$(path)"; *`, home + `/it's a "$(path)"; *`, "-c"} {
		catalog, err := launch.Recorder(capture.Target{Launcher: capture.SSH, Host: "b", Program: program}, nil).Describe(t.Context())
		require.NoError(t, err, program)
		assert.Equal(t, "Parrot", catalog.Uname)
	}
}

func TestAFailureSaysWhatToDoAndWhatTheChildSaid(t *testing.T) {
	const greeting = `printf '\211tracefin capture\n\003\000'; `
	remote, sudo := capture.Target{Launcher: capture.SSH, Host: "b", Program: "tracefin"}, capture.Target{Launcher: capture.Sudo}
	for _, c := range []struct {
		target       capture.Target
		script, want string
	}{
		{remote, "", "b has no tracefin that runs: name no program.*tracefin: .*not found"},
		{remote, "echo 'tracefin: unknown flag: --serve' >&2; exit 2", "on b is too old.*name no program"},
		{remote, `printf '\211tracefin capture\n\011\000'`, "version 9 .*name no program"},
		{remote, "echo 'Permission denied (publickey).' >&2; exit 255", "cannot log in to b.*publickey"},
		{remote, `printf 'No \033[2Jlogins\n'; exit 1`, `did not start \(No [^\x1b]*logins\)`},
		{remote, "echo 'sudo: a password is required' >&2; exit 1", "NOPASSWD"},
		{remote, greeting + "exit 255", "connection to b was lost"},
		{sudo, "echo 'sudo: a password is required' >&2; exit 1", "SUDO_ASKPASS"},
		{sudo, greeting + "kill -9 $$", `ended without warning \(signal: killed\)`},
		{sudo, greeting + "echo some noise", "cannot read what the recorder sent"},
		{capture.Target{Launcher: capture.Pkexec}, "exit 126", "dismissed"},
		{capture.Target{Launcher: capture.Pkexec}, "exit 127", "polkit agent"},
		{capture.Target{Program: "absent"}, "", `cannot find the recorder.*"absent"`},
		{capture.Target{Launcher: capture.SSH, Host: "-oProxyCommand=x"}, "", "is not a host"},
	} {
		fakeLaunchers(t, c.script)
		assert.Regexp(t, c.want, <-begin(t, c.target).ended)
	}
	t.Setenv("PATH", t.TempDir())
	assert.ErrorContains(t, <-begin(t, sudo).ended, "sudo is not installed")
	setup := anySetup
	setup.Clock = "bad"
	assert.EqualError(t, launch.Recorder(capture.Target{}, nil).Record(t.Context(), setup, nil, nil), "no such clock")
}

func TestAChildThatHeedsNothingIsAbandoned(t *testing.T) {
	gate := filepath.Join(t.TempDir(), "gate")
	require.NoError(t, syscall.Mkfifo(gate, 0o600))
	fakeLaunchers(t, "trap '' TERM; read line <"+capture.Quote(gate))
	s := begin(t, capture.Target{Launcher: capture.Sudo})
	held, err := os.OpenFile(gate, os.O_WRONLY, 0)
	require.NoError(t, err)
	s.stop()
	close(s.abandon)
	assert.ErrorIs(t, <-s.ended, os.ErrClosed)
	_, err = held.WriteString("\n")
	assert.NoError(t, errors.Join(err, held.Close()), "the child still lived")
}

func TestSignalsTakeASnapshotOrStopInGoodOrder(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGPIPE} {
		s := begin(t, capture.Target{})
		pid := s.pid(t)
		<-s.heard
		require.NoError(t, syscall.Kill(pid, syscall.SIGUSR1))
		assert.Equal(t, "snapshot", <-s.heard)
		require.NoError(t, syscall.Kill(pid, signal))
		assert.Equal(t, "last words", <-s.heard, signal)
		assert.NoError(t, <-s.ended)
	}
}

func TestAClosedPipeStopsTheRecorderAndDoesNotKillIt(t *testing.T) {
	for _, closesInput := range []bool{true, false} {
		command := exec.Command(self(t), "record", "--serve")
		in, err := command.StdinPipe()
		require.NoError(t, err)
		out, err := command.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, command.Start())
		if !closesInput {
			require.NoError(t, out.Close())
		}
		require.NoError(t, wire.NewEncoder(in).Request(wire.Request{Setup: &anySetup}))
		if closesInput {
			require.NoError(t, in.Close())
			said, _ := io.ReadAll(out)
			assert.Contains(t, string(said), "last words")
		}
		assert.Equal(t, closesInput, command.Wait() == nil)
		assert.True(t, command.ProcessState.Exited())
	}
}

// bareBoard gives the fake ssh a machine with a shell's tools, and returns its temporary folder.
func bareBoard(t *testing.T, scripts map[string]string) string {
	tools := map[string]string{}
	for _, name := range []string{"sh", "mkdir", "rm", "head", "wc", "chmod"} {
		path, err := exec.LookPath(name)
		require.NoError(t, err)
		tools[name] = path
	}
	fakeLaunchers(t, "")
	for name, path := range tools {
		require.NoError(t, os.Symlink(path, filepath.Join(os.Getenv("PATH"), name)))
	}
	for name, script := range scripts {
		require.NoError(t, os.WriteFile(filepath.Join(os.Getenv("PATH"), name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	}
	folder := filepath.Join(t.TempDir(), "a folder")
	require.NoError(t, os.Mkdir(folder, 0o777))
	t.Setenv("TMPDIR", folder)
	return folder
}

func TestARecorderIsSentWhereNoneMatchesAndRemovedAfterwards(t *testing.T) {
	beside := filepath.Join(filepath.Dir(self(t)), "tracefin-recorder-riscv64")
	require.NoError(t, os.Symlink(self(t), beside))
	t.Cleanup(func() { assert.NoError(t, os.Remove(beside)) })
	for name, installed := range map[string]map[string]string{
		"none": {}, "older": {"tracefin": `printf '\211tracefin capture\n\001\000'`},
	} {
		t.Run(name, func(t *testing.T) {
			installed["uname"] = "echo riscv64"
			folder := bareBoard(t, installed)
			s := begin(t, capture.Target{Launcher: capture.SSH, Host: "b", RemoteSudo: name == "older"})
			s.pid(t)
			<-s.heard
			made, err := os.ReadDir(folder)
			require.NoError(t, err)
			require.Len(t, made, 1)
			info, err := made[0].Info()
			require.NoError(t, err)
			assert.Equal(t, os.ModeDir|0o700, info.Mode())
			if name == "none" {
				s.stop()
				assert.Equal(t, "last words", <-s.heard)
				assert.NoError(t, <-s.ended)
			} else {
				close(s.abandon)
				assert.Error(t, <-s.ended)
			}
			assert.Eventually(t, func() bool { return isEmpty(folder) }, 10*time.Second, 10*time.Millisecond)
		})
	}
}

func isEmpty(folder string) bool {
	left, err := os.ReadDir(folder)
	return err == nil && len(left) == 0
}

func TestAMissingRecorderIsNamed(t *testing.T) {
	for machine, want := range map[string]string{"aarch64": "`make dist/tracefin-recorder-arm64`", "vax": "no recorder is made for its CPU, vax"} {
		t.Run(machine, func(t *testing.T) {
			folder := bareBoard(t, map[string]string{"uname": "echo " + machine})
			_, err := launch.Recorder(capture.Target{Launcher: capture.SSH, Host: "b"}, nil).Describe(t.Context())
			assert.ErrorContains(t, err, want)
			assert.Eventually(t, func() bool { return isEmpty(folder) }, 10*time.Second, 10*time.Millisecond)
		})
	}
}
