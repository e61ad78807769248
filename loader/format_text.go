package loader

import (
	"context"
	"errors"
	"io"

	"github.com/tracefin/tracefin/loader/ftracetext"
)

// openText is the last resort: text has no sure start, so it is in no registry.
func openText(ctx context.Context, r io.Reader, head []byte, mayBeEndless bool) (recording, error) {
	if err := otherKind(head); err != nil {
		return nil, err
	}
	read, guess := ftracetext.Read, likelyKind(head)
	if mayBeEndless || guess != "" {
		read = ftracetext.ReadWarily
	}
	text, err := read(ctx, r)
	switch {
	case err == nil:
		return text, nil
	case !errors.Is(err, ftracetext.ErrBinary) && !errors.Is(err, ftracetext.ErrNoEvents) && !errors.Is(err, ftracetext.ErrPage):
		return nil, err
	case guess != "":
		return nil, notATrace("it looks like " + guess)
	}
	return nil, notATrace(err.Error())
}
