package launch

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/wire"
	"github.com/tracefin/tracefin/model"
)

// The exit statuses that shells, pkexec and ssh give a meaning.
const (
	exitCannotRun = 126
	exitNotFound  = 127
	exitSSH       = 255
)

// ending is how a child came to give no more frames.
type ending struct {
	target capture.Target
	isSent bool
	// fault is what the decoder made of it. spoke is set if the magic came first.
	fault error
	spoke bool
	// exit is as in "exit status 1", or empty if the child lives. status is then -1.
	exit   string
	status int
	// said is what the child printed, besides frames.
	said string
}

// mismatch is the failure of a machine that has no tracefin, or one of another version.
type mismatch struct{ error }

func (m mismatch) Unwrap() error { return m.error }

func (e ending) hasSaid(words string) bool { return strings.Contains(e.said, words) }

func (e ending) isMissing() bool {
	return e.status == exitNotFound || e.status == exitCannotRun || e.status != exitSSH && e.hasSaid("not found")
}

func (e ending) isMismatch() bool {
	return errors.As(e.fault, new(wire.VersionError)) || !e.spoke && (e.isMissing() || e.hasSaid("unknown flag: --serve"))
}

// explain returns an error that says what to do, and ends with the child's own words.
func (e ending) explain() error {
	const mostLines, mostBytes = 6, 1000
	lines := strings.FieldsFunc(e.said[max(len(e.said)-mostBytes, 0):], func(r rune) bool { return r == '\n' || r == '\r' })
	words := strings.Join(lines[max(len(lines)-mostLines, 0):], "; ")
	if details := cmp.Or(strings.TrimSpace(words), e.exit); details != "" {
		return fmt.Errorf("%s (%s)", e.advice(), model.Printable(details))
	}
	return errors.New(e.advice())
}

func (e ending) advice() string {
	t, isRemote := e.target, e.target.Launcher == capture.SSH
	recorder, install := "the recorder", "name a tracefin of this version as the program"
	if isRemote {
		recorder += " on " + t.Host
		install = "name no program, and the matching recorder of `make dist` is sent there"
	}
	if e.isSent {
		install = "build the recorders beside this program anew, with `make dist`"
	}
	hasSaid := e.hasSaid
	needsPassword := hasSaid("password is required") || hasSaid("terminal is required") || hasSaid("no tty present")
	switch ranOut := errors.Is(e.fault, wire.ErrCut) || errors.Is(e.fault, wire.ErrUnfinished); {
	case errors.As(e.fault, new(wire.VersionError)):
		return fmt.Sprintf("%s does not match: %v; %s", recorder, e.fault, install)
	case errors.Is(e.fault, errSilent):
		return recorder + " did not answer the order to stop"
	case !ranOut:
		return fmt.Sprintf("cannot read what %s sent: %v", recorder, e.fault)
	case e.spoke && isRemote && e.status == exitSSH:
		return "the connection to " + t.Host + " was lost"
	case e.spoke:
		return recorder + " ended without warning"
	case hasSaid("unknown flag: --serve"):
		return recorder + " is too old to record: " + install
	case isRemote && e.status == exitSSH:
		return fmt.Sprintf("cannot log in to %s: check that `ssh %[1]s` works, with a key or an agent", t.Host)
	case e.isSent && needsPassword:
		return fmt.Sprintf("sudo on %s wants a password: log in as root, or install this version of tracefin there and allow it with NOPASSWD", t.Host)
	case e.isSent:
		return fmt.Sprintf("cannot run a recorder from the temporary folder of %s: if that is full or noexec, copy one elsewhere and name it as the program", t.Host)
	case isRemote && e.isMissing():
		return fmt.Sprintf("%s has no tracefin that runs: %s", t.Host, install)
	case isRemote && needsPassword:
		return fmt.Sprintf("sudo on %s wants a password: log in as root, or allow `tracefin record --serve` with NOPASSWD", t.Host)
	case t.Launcher == capture.Sudo && needsPassword:
		return "sudo wants a password and cannot ask for it: choose pkexec, or set SUDO_ASKPASS to a program that asks"
	case t.Launcher == capture.Pkexec && e.status == exitCannotRun:
		return "the request for a password was dismissed"
	case t.Launcher == capture.Pkexec && e.status == exitNotFound:
		return "pkexec gave no permission: it needs an administrator's password and a polkit agent to ask for it; or choose sudo"
	default:
		return recorder + " did not start"
	}
}
