package loader

import (
	"bytes"
	"context"
	"io"

	"github.com/tracefin/tracefin/loader/journal"
)

func init() {
	fileFormats = append(fileFormats, fileFormat{
		recognises: func(head []byte) bool { return bytes.HasPrefix(head, []byte(journal.Magic)) },
		open: func(ctx context.Context, r io.ReaderAt, size int64) (recording, error) {
			return journal.Open(ctx, r, size)
		},
	})
}
