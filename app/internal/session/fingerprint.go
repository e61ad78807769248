package session

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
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

func fingerprintOf(path string) (fingerprint, error) {
	file, size, err := openOrdinary(path)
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
