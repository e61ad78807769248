package loader

import (
	"bytes"
	"errors"

	"github.com/tracefin/tracefin/loader/tracedat"
)

// notATrace is the error for something else, which it describes.
type notATrace string

func (looks notATrace) Error() string {
	return string(looks) + "; tracefin reads trace.dat, ftrace text, perf.data, CTF, Perfetto and Trace Event JSON"
}

var otherMagics = []struct {
	magic, kind string
}{
	{"\x04\x22\x4d\x18", "packed with lz4 (unpack it first)"},
	{"PK\x05\x06", "an empty zip archive"},
	{"7z\xbc\xaf", "a 7z archive (unpack it first)"},
	{"\x7fELF", "an ELF program or core dump"},
	{"SQLite format 3\x00", "an SQLite database"},
	{"PAR1\x15", "a Parquet table"},
	{"\xd4\xc3\xb2\xa1", "a packet capture"},
	{"version https://git-lfs", "a Git LFS pointer (run git lfs pull)"},
}

// otherKind says what a file is, if its first bytes show that it is no trace.
func otherKind(head []byte) error {
	if len(head) == 0 {
		return notATrace("the file is empty")
	}
	if bytes.HasPrefix([]byte(tracedat.Magic), head) {
		return errors.New("the file is cut short within its first bytes")
	}
	for _, other := range otherMagics {
		if bytes.HasPrefix(head, []byte(other.magic)) {
			return notATrace("it is " + other.kind)
		}
	}
	return nil
}

// likelyKind returns what a file seems to be, or "". Text may start in this way
// too, so it is the answer only if no event turns up.
func likelyKind(head []byte) string {
	if bytes.HasPrefix(head, []byte("<?xml")) {
		return "XML"
	}
	return ""
}
