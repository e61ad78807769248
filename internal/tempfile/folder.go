package tempfile

import (
	"errors"
	"os"
)

// NewFolder makes a folder where [New] makes its files. The caller removes it.
func NewFolder() (*os.Root, error) {
	var err error
	for _, parent := range folders() {
		var folder string
		if folder, err = os.MkdirTemp(parent, "tracefin-"); err == nil {
			root, err := os.OpenRoot(folder)
			if err != nil {
				return nil, failure(parent, errors.Join(err, os.Remove(folder)))
			}
			return root, nil
		}
	}
	return nil, failure(os.TempDir(), err)
}
