package loader

import (
	"context"
	"errors"
	"io"

	"github.com/tracefin/tracefin/loader/chromejson"
)

func init() {
	fileFormats = append(fileFormats, fileFormat{recognises: chromejson.Recognises, open: openJSON})
}

func openJSON(ctx context.Context, r io.ReaderAt, size int64) (recording, error) {
	file, err := chromejson.Open(ctx, r, size)
	if errors.Is(err, chromejson.ErrNoEvents) {
		return nil, notATrace(err.Error())
	}
	return file, err
}
