package session

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/tracefin/tracefin/internal/regularfile"
	"github.com/tracefin/tracefin/loader"
)

// sampleSize is how much of each end of a trace is hashed.
const sampleSize = 16 << 10

// fingerprint tells a changed trace at the same small cost for any size. It
// leaves out the modification time, which copying changes. The zero value
// stands for a trace that could not be looked at.
type fingerprint struct {
	Size int64  `json:"size,omitempty"`
	Ends string `json:"ends_sha256,omitempty"`
}

func (f fingerprint) known() bool { return f.Ends != "" }

func fingerprintOf(trace string) (fingerprint, error) {
	if trace == loader.StandardInput {
		return fingerprint{}, regularfile.ErrSpecial
	}
	if info, err := regularfile.Stat(trace); err == nil && info.IsDir() {
		return folderFingerprint(trace)
	}
	file, size, err := regularfile.Open(trace)
	if err != nil {
		return fingerprint{}, err
	}
	defer func() { _ = file.Close() }()
	hash, sample := sha256.New(), min(size, sampleSize)
	ends := io.MultiReader(io.NewSectionReader(file, 0, sample), io.NewSectionReader(file, size-sample, sample))
	if _, err := io.Copy(hash, ends); err != nil {
		return fingerprint{}, err
	}
	return fingerprint{Size: size, Ends: hex.EncodeToString(hash.Sum(nil))}, nil
}

// maxEntries bounds the part of a folder that is looked at.
const maxEntries = 10000

// folderFingerprint hashes the names and sizes of the files. It leaves out what a
// desktop, or saving a session or a picture, adds to a folder.
func folderFingerprint(folder string) (found fingerprint, err error) {
	hash, entries := sha256.New(), 0
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if entries++; entries > maxEntries {
			return fs.SkipAll
		}
		if name == "." {
			return err
		}
		if ending := path.Ext(name); ending == ".json" || ending == ".png" || strings.HasPrefix(entry.Name(), ".") {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			found.Size += info.Size()
			_, _ = fmt.Fprintf(hash, "%q %d\n", name, info.Size()) // A hash never fails.
		}
		return nil
	})
	if err != nil {
		return fingerprint{}, err
	}
	found.Ends = hex.EncodeToString(hash.Sum(nil))
	return found, nil
}
