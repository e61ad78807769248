package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/loader/capture/affinity"
	"github.com/tracefin/tracefin/loader/live"
	"github.com/tracefin/tracefin/model"
)

const (
	// snapshotTop is how many findings of a snapshot are printed.
	snapshotTop = "3"
	// triggerReach is how long before a snapshot's end the delay that took it can have ended.
	triggerReach = model.Time(2 * time.Second)
)

// tellFindings prints those of each snapshot, until the recording has ended and none is
// left, or ctx is done. Each is analysed by a process of its own, which yields to every
// other task, and whose memory and collector are not the recorder's.
func tellFindings(ctx context.Context, c *live.Capture, out string, status *statusLine) {
	recording, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		<-c.Done()
		cancel()
	}()
	last := 0
	for snapshot := range c.Snapshots {
		flags, heading := []string{"--top", snapshotTop}, fmt.Sprintf("the findings of snapshot %d:", snapshot.Number)
		// A quiet machine's buffers hold minutes, whose findings would hide the one that was waited for.
		isReason := func(note string) bool { return strings.HasPrefix(note, fmt.Sprintf("snapshot %d: ", snapshot.Number)) }
		if end, isKnown := snapshot.End(); isKnown && end > triggerReach && slices.ContainsFunc(c.Notes(), isReason) {
			from := model.Nanoseconds.Format(end - triggerReach)
			flags, heading = append(flags, "--from", from), fmt.Sprintf("the findings of snapshot %d, from %s on:", snapshot.Number, from)
		}
		text, err := findingsOf(recording, snapshot, flags, filepath.Dir(out), affinity.MakeIdle)
		if err != nil && recording.Err() != nil {
			// Nothing can be disturbed now, and on a busy machine an idle process would keep the user waiting.
			text, err = findingsOf(ctx, snapshot, flags, filepath.Dir(out), func(int) {})
		}
		if ctx.Err() != nil {
			return
		}
		var lines []string
		if snapshot.Number > last+1 {
			lines = append(lines, fmt.Sprintf("snapshots %d to %d came too fast to be analysed", last+1, snapshot.Number-1))
		}
		if last = snapshot.Number; err != nil {
			lines = append(lines, fmt.Sprintf("snapshot %d is recorded, but was not analysed: %v", last, err))
		} else {
			lines = append(lines, heading)
		}
		for line := range strings.Lines(text) {
			if line = strings.TrimSuffix(line, "\n"); line != "" {
				lines = append(lines, "  "+line)
			}
		}
		status.tell(c.Notes(), lines)
	}
}

func findingsOf(ctx context.Context, snapshot live.Snapshot, flags []string, folder string, started func(pid int)) (text string, err error) {
	program, err := os.Executable()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, ".tracefin-snapshot-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := cmp.Or(os.Remove(file.Name()), snapshot.Save(ctx, file)); err != nil {
		return "", err
	}
	var found, complaints bytes.Buffer
	child := exec.CommandContext(ctx, program, append([]string{"findings", "--no-cache", loader.StandardInput}, flags...)...)
	child.Stdin, child.Stdout, child.Stderr = file, &found, &complaints
	if err := child.Start(); err != nil {
		return "", err
	}
	started(child.Process.Pid)
	// Damage fails the command, and leaves its findings good.
	if err := child.Wait(); err != nil && (found.Len() == 0 || ctx.Err() != nil) {
		complaint, _, _ := strings.Cut(complaints.String(), "\n")
		return "", errors.New(cmp.Or(complaint, err.Error()))
	}
	return found.String(), nil
}
