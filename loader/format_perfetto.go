package loader

import (
	"context"
	"io"

	"github.com/tracefin/tracefin/loader/perfetto"
)

func init() {
	fileFormats = append(fileFormats, fileFormat{
		recognises: perfetto.Recognises,
		open: func(ctx context.Context, r io.ReaderAt, size int64) (recording, error) {
			return perfetto.Open(ctx, r, size)
		},
	})
}
