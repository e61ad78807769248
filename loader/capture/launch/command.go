package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tracefin/tracefin/loader/capture"
)

// serving returns the recorder's whole command line. All else reaches it as data.
func serving(program string) []string { return []string{program, "record", "--serve"} }

// commandFor returns the command that starts a target's recorder.
func commandFor(target capture.Target, isSent bool) (*exec.Cmd, error) {
	if err := target.Validate(); err != nil {
		return nil, err
	}
	if target.Launcher == capture.SSH {
		if isSent {
			return sshCommand(target, receivingLine(target))
		}
		return sshCommand(target, remoteLine(target))
	}
	program, err := localProgram(target.Program)
	if err != nil {
		return nil, fmt.Errorf("cannot find the recorder: %w", err)
	}
	var options, env []string
	switch helper := askpass("SUDO_ASKPASS"); {
	case target.Launcher != capture.Pkexec && target.Launcher != capture.Sudo:
		return exec.Command(program, serving(program)[1:]...), nil
	case target.Launcher == capture.Pkexec && !target.Terminal:
		options = []string{"--disable-internal-agent"}
	case target.Launcher == capture.Pkexec:
	case target.Terminal:
		options = []string{"--"}
	case helper != "":
		options, env = []string{"-A", "--"}, []string{"SUDO_ASKPASS=" + helper}
	default:
		options = []string{"-n", "--"}
	}
	return through(target.Launcher, append(options, serving(program)...), env)
}

// localProgram returns an absolute path, since pkexec and sudo have a PATH of their own.
func localProgram(program string) (string, error) {
	if program == "" {
		return os.Executable()
	}
	found, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.Abs(found)
}

// askpass returns the program that asks for a password in a window, or "".
func askpass(variable string) string {
	usual, _ := exec.LookPath("ssh-askpass")
	return cmp.Or(os.Getenv(variable), usual)
}

func through(launcher capture.Launcher, args, env []string) (*exec.Cmd, error) {
	command := exec.Command(string(launcher), args...)
	if errors.Is(command.Err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%s is not installed: install it, or choose another launcher", launcher)
	}
	command.Env = append(os.Environ(), env...)
	return command, command.Err
}

func sshCommand(target capture.Target, line string) (*exec.Cmd, error) {
	// A terminal would mangle the frames, and a dead link must come to an end.
	args, env := []string{"-T", "-o", "ServerAliveInterval=15"}, []string(nil)
	if helper := askpass("SSH_ASKPASS"); !target.Terminal && helper != "" {
		env = []string{"SSH_ASKPASS=" + helper, "SSH_ASKPASS_REQUIRE=force"}
	} else if !target.Terminal {
		args = append(args, "-o", "BatchMode=yes")
	}
	command, err := through(capture.SSH, append(args, "--", target.Host, line), env)
	if err != nil || !target.Terminal || runtime.GOOS == "windows" {
		return command, err
	}
	// Ctrl+C reaches ssh too, which must live to bring the last events. It keeps
	// ignoring a signal that it starts out ignoring.
	shielded := exec.Command("/bin/sh", append([]string{"-c", `trap '' INT HUP; exec "$@"`, "sh", command.Path}, command.Args[1:]...)...)
	shielded.Env = command.Env
	return shielded, nil
}

// remoteLine returns what the remote shell runs.
func remoteLine(target capture.Target) string {
	program := cmp.Or(target.Program, "tracefin")
	// The shell starts at home. It would take a leading - or + for an option of its own.
	if below, isAtHome := strings.CutPrefix(program, "~/"); isAtHome || strings.ContainsAny(program[:1], "-+") {
		program = "./" + below
	}
	line := strings.Join(serving(capture.Quote(program)), " ")
	if target.RemoteSudo {
		return "sudo -n -- " + line
	}
	return line
}
