package loader

import (
	"context"
	"io"

	"github.com/tracefin/tracefin/stream"
)

// recording is one opened file or folder, of any format.
type recording interface {
	// Streams is called once.
	Streams(ctx context.Context) ([]*stream.Stream, error)
	// Damage returns the faults that did not stop it from opening.
	Damage() []error
}

// noter is a recording with sentences for the user that tell of no fault, such
// as what was recovered. A recording may also be an [io.Closer].
type noter interface{ Notes() []string }

// fileFormat reads the files that start in some way.
type fileFormat struct {
	recognises func(head []byte) bool
	open       func(ctx context.Context, r io.ReaderAt, size int64) (recording, error)
}

// folderFormat reads a folder, or the folder of a file in it. It returns a nil
// recording and no error for a path that is not its own.
type folderFormat func(ctx context.Context, path string) (recording, error)

// The registries, which each format's file adds to as the program starts.
var (
	fileFormats   []fileFormat
	folderFormats []folderFormat
)
