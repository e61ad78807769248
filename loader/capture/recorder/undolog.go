//go:build linux

package recorder

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const (
	// undoLogPath is in a folder that only root writes to and that a reboot empties.
	undoLogPath    = "run/tracefin-top.jsonl"
	undoLogVersion = 1
)

// change is a line of the log: one of the top buffer's files, and its value before and after.
type change struct {
	Version int    `json:"version"`
	File    string `json:"file"`
	Was     string `json:"was"`
	Set     string `json:"set"`
}

// undoLog lists each change before it is made, so that it outlives a killed
// recorder. Its lock is held for as long as the top buffer is borrowed.
type undoLog struct {
	file    *os.File
	changes []change
}

// lockUndoLog makes a new log, or else reads one whose writer has gone.
func lockUndoLog(path string, create bool) (*undoLog, error) {
	flag := os.O_RDWR | os.O_APPEND | unix.O_NOFOLLOW
	if create {
		flag |= os.O_CREATE | os.O_EXCL
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
	}
	busy := fmt.Errorf("%w by another recording, which holds %s", errTopInUse, path)
	file, err := os.OpenFile(path, flag, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil, busy
	} else if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	if unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil || unix.Fstat(int(file.Fd()), &stat) != nil || stat.Nlink == 0 {
		return nil, errors.Join(busy, file.Close())
	}
	log := &undoLog{file: file}
	for lines := json.NewDecoder(file); ; {
		var c change
		// A torn last line is of a change that was never made.
		if lines.Decode(&c) != nil {
			return log, nil
		}
		if c.Version != undoLogVersion {
			return nil, errors.Join(busy, file.Close())
		}
		log.changes = append(log.changes, c)
	}
}

func (l *undoLog) add(c change) error {
	c.Version = undoLogVersion
	l.changes = append(l.changes, c)
	return json.NewEncoder(l.file).Encode(c)
}

func (l *undoLog) remove() error { return errors.Join(os.Remove(l.file.Name()), l.file.Close()) }
