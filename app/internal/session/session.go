// Package session saves and restores which traces a tab has open and how they
// are arranged, and imports KernelShark's sessions. Start with [Save] and
// [Load]; docs/sessions.md describes the file.
package session

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/tracefin/tracefin/widgets/state"
)

// Session is one tab's traces and their arrangement.
type Session struct {
	// Files holds absolute paths. [state.StreamID.File] is a position in it.
	Files []string
	State state.State
}

// Without returns the session less one file and all that refers to it, with the
// later files renumbered. It leaves s as it is.
func (s Session) Without(file int) Session {
	if file < 0 || file >= len(s.Files) {
		return s
	}
	renumber := func(id state.StreamID) state.StreamID {
		if id.File > file {
			id.File--
		}
		return id
	}
	less := Session{Files: slices.Concat(s.Files[:file], s.Files[file+1:]), State: s.State}
	less.State.Streams, less.State.Filters, less.State.Selected = nil, nil, nil
	for _, shown := range s.State.Streams {
		if shown.File != file {
			shown.StreamID = renumber(shown.StreamID)
			less.State.Streams = append(less.State.Streams, shown)
		}
	}
	for _, filter := range s.State.Filters {
		if filter.Stream != nil {
			if filter.Stream.File == file {
				continue
			}
			filter.Stream = new(renumber(*filter.Stream))
		}
		less.State.Filters = append(less.State.Filters, filter)
	}
	if selected := s.State.Selected; selected != nil && selected.Stream.File != file {
		less.State.Selected = new(*selected)
		less.State.Selected.Stream = renumber(selected.Stream)
	}
	return less
}

// LastPath returns where the current user's last session is kept, or "" if the
// user has no home folder.
func LastPath() string {
	folder := os.Getenv("XDG_STATE_HOME")
	// The XDG specification says to ignore a relative path.
	if !filepath.IsAbs(folder) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		folder = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(folder, "tracefin", "last-session.json")
}
