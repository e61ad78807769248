package loader

import (
	"context"
	"errors"
	"io"

	"github.com/tracefin/tracefin/loader/internal/ftracetext"
)

// openText is the last resort: text has no sure start, so it is in no registry.
func openText(ctx context.Context, r io.ReaderAt, size int64) (recording, error) {
	text, err := ftracetext.Read(ctx, io.NewSectionReader(r, 0, size))
	if errors.Is(err, ftracetext.ErrBinary) || errors.Is(err, ftracetext.ErrNoEvents) || errors.Is(err, ftracetext.ErrPage) {
		return nil, notATrace(err.Error())
	}
	return text, err
}
