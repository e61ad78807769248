package launch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/wire"
	"github.com/tracefin/tracefin/model"
)

// What the remote script says: which CPU it runs on, and then that it has the whole file.
const (
	machineLine  = "tracefin-machine "
	receivedLine = "tracefin-received"
)

// receivingLine returns what a remote shell runs to take a recorder from its input, run
// it from a private folder, and remove that however it ends. Nothing is sent after the
// file until it has arrived, since head may read more than it was asked for. The script
// has no character that a login shell would treat otherwise within quotes.
func receivingLine(target capture.Target) string {
	run := strings.Join(serving(`"$f"`), " ")
	if target.RemoteSudo {
		run = "sudo -n -- " + run
	}
	return "sh -c " + capture.Quote(strings.Join([]string{
		`d=${TMPDIR:-/tmp}/tracefin-` + rand.Text(), `f=$d/tracefin`, `mkdir -m 700 "$d" || exit`,
		`end() { rm -rf "$d"; }`, `trap end EXIT`, `trap exit HUP INT PIPE TERM`,
		`echo "` + machineLine + `$(uname -m)"`, `read size || exit`,
		`head -c "$size" >"$f" && [ $(wc -c <"$f") -eq "$size" ] && chmod 700 "$f" || exit`, `echo ` + receivedLine, run,
	}, "; "))
}

// sendRecorder answers the script of [receivingLine].
func (c *child) sendRecorder() error {
	machine, err := c.awaitLine(machineLine)
	if err != nil {
		return c.explain(err)
	}
	recorder, err := readRecorder(machine)
	if err != nil {
		return fmt.Errorf("%s has no tracefin of this version, and %w", c.target.Host, err)
	}
	// A write fails only if the script has ended, which shows in its output.
	_, _ = fmt.Fprintf(c.stdin, "%d\n%s", len(recorder), recorder)
	_, err = c.awaitLine(receivedLine)
	return c.explain(err)
}

// awaitLine returns the rest of the first line that holds some words. It reads nothing beyond it.
func (c *child) awaitLine(words string) (string, error) {
	const maxBanner = 1 << 20
	var line []byte
	for range maxBanner {
		var next [1]byte
		if _, err := io.ReadFull(c, next[:]); errors.Is(err, io.EOF) {
			return "", wire.ErrCut
		} else if err != nil {
			return "", err
		}
		if line = append(line, next[0]); next[0] != '\n' {
			continue
		}
		if _, rest, found := strings.Cut(string(line), words); found {
			return strings.TrimSpace(rest), nil
		}
		_, _ = c.stderr.Write(line)
		line = line[:0]
	}
	return "", errors.New("it is not a shell's answer")
}

// architectures gives a recorder's name for what uname -m prints.
var architectures = map[string]string{
	"x86_64": "amd64", "aarch64": "arm64", "armv7l": "armv7", "armv8l": "armv7", "riscv64": "riscv64",
	"i686": "386", "ppc64le": "ppc64le", "s390x": "s390x", "loongarch64": "loong64",
}

// readRecorder looks beside this program, where make dist puts them, and where make install does.
func readRecorder(machine string) ([]byte, error) {
	architecture, known := architectures[machine]
	if !known {
		return nil, fmt.Errorf("no recorder is made for its CPU, %.40s: build ./app/recorder for it, copy that there and name it as the program", model.Printable(machine))
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	name, folder := "tracefin-recorder-"+architecture, filepath.Dir(self)
	for _, path := range []string{filepath.Join(folder, name), filepath.Join(folder, "..", "share", "tracefin", name)} {
		if recorder, err := os.ReadFile(path); !errors.Is(err, os.ErrNotExist) {
			return recorder, err
		}
	}
	return nil, fmt.Errorf("there is no recorder for its CPU to send: run `make dist/%s` in tracefin's source, and put that file in %s", name, folder)
}
