package loader

import (
	"context"

	"github.com/tracefin/tracefin/loader/ctf"
)

func init() {
	folderFormats = append(folderFormats, func(ctx context.Context, path string) (recording, error) {
		folder, err := ctf.Open(ctx, path)
		if folder == nil {
			return nil, err
		}
		return folder, nil
	})
}
