package loader

import (
	"context"
	"io"

	"github.com/tracefin/tracefin/loader/perfdata"
)

func init() {
	fileFormats = append(fileFormats, fileFormat{
		recognises: perfdata.Recognises,
		open: func(ctx context.Context, r io.ReaderAt, size int64) (recording, error) {
			return perfdata.Open(ctx, r, size)
		},
	})
	folderFormats = append(folderFormats, func(ctx context.Context, path string) (recording, error) {
		folder, found := perfdata.FolderOf(path)
		if !found {
			return nil, nil
		}
		return perfdata.OpenFolder(ctx, folder)
	})
}
