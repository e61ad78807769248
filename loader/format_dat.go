package loader

import (
	"bytes"
	"context"
	"io"

	"github.com/tracefin/tracefin/loader/journal"
	"github.com/tracefin/tracefin/loader/tracedat"
)

func init() {
	fileFormats = append(fileFormats, fileFormat{
		recognises: func(head []byte) bool { return bytes.HasPrefix(head, []byte(tracedat.Magic)) },
		open:       func(_ context.Context, r io.ReaderAt, size int64) (recording, error) { return tracedat.Open(r, size) },
	})
}

// dat returns the part's trace.dat, or nil if it cannot be read as one.
func (p part) dat() *tracedat.File {
	if kept, isJournal := p.recording.(*journal.File); isJournal {
		return kept.Dat()
	}
	if left, isLeft := p.recording.(*leftovers); isLeft {
		return left.file
	}
	file, _ := p.recording.(*tracedat.File)
	return file
}
