package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/live"
)

// statusInterval is long because the terminal's work would show in the trace.
const statusInterval = 500 * time.Millisecond

// statusLine tells how a recording stands, on a terminal's last line. The notes and
// the command's output go above it.
type statusLine struct {
	session *session
	isShown bool

	mu sync.Mutex
	// isDrawn is set while the line is on the screen, and midLine while the command's is.
	isDrawn, midLine bool
	notes            int
}

// follow passes on the wishes for snapshots, and returns when the recording has ended.
func (l *statusLine) follow(c *live.Capture, snapshots <-chan struct{}) {
	ticker := time.NewTicker(statusInterval)
	defer ticker.Stop()
	var before capture.Status
	for {
		select {
		case <-ticker.C:
			now := c.Status()
			l.update(c.Notes(), progressText(before, now, c.Bytes()))
			before = now
		case <-snapshots:
			c.Snapshot()
		case <-c.Done():
			l.update(c.Notes(), "")
			return
		}
	}
}

func (l *statusLine) update(notes []string, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.showNew(notes); l.isShown && !l.midLine {
		l.draw(text)
	}
}

// tell prints some lines, after the notes that came before them.
func (l *statusLine) tell(notes, lines []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.showNew(notes)
	for _, line := range lines {
		l.session.warn(line)
	}
}

func (l *statusLine) showNew(notes []string) {
	for l.draw(""); l.notes < len(notes); l.notes++ {
		l.session.warn(notes[l.notes])
	}
}

// draw replaces the line. One that cannot be drawn is no reason to stop recording.
func (l *statusLine) draw(text string) {
	if text == "" && !l.isDrawn {
		return
	}
	if file, isFile := l.session.Stderr.(*os.File); isFile {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			text = text[:min(len(text), width-1)]
		}
	}
	_, _ = fmt.Fprint(l.session.Stderr, "\r\x1b[K", text)
	l.isDrawn = text != ""
}

// Write passes on the command's output.
func (l *statusLine) Write(output []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(output) > 0 && isTerminal(l.session.Stdout) {
		l.draw("")
		l.midLine = output[len(output)-1] != '\n'
	}
	return l.session.Stdout.Write(output)
}

func progressText(before, now capture.Status, bytes int64) string {
	if now == (capture.Status{}) {
		return "starting"
	}
	return now.Progress(before, bytes) + "; Ctrl+C stops"
}
