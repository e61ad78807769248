package session

import "github.com/tracefin/tracefin/widgets/state"

const (
	documentType = "tracefin.session"
	// version changes only when an older tracefin would misread the file.
	version = 1
)

// header is what tells the formats and their versions apart.
type header struct {
	Type    string `json:"type"`
	Version int    `json:"version"`
}

// document is the contents of one of our session files.
type document struct {
	header
	Files []reference `json:"files"`
	State state.State `json:"state"`
}

// reference says where a trace was and how to recognise it.
type reference struct {
	// Path has slashes, and starts from the session's folder unless it is absolute.
	Path string `json:"path"`
	// PathBytes stands in for a Path that is not UTF-8, which JSON cannot hold.
	PathBytes []byte `json:"path_bytes,omitempty"`
	fingerprint
}

func (r reference) path() string {
	if len(r.PathBytes) > 0 {
		return string(r.PathBytes)
	}
	return r.Path
}
