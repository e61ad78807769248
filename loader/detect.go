package loader

import (
	"bytes"
	"encoding/binary"
	"errors"
	"regexp"
	"unicode/utf8"

	"github.com/tracefin/tracefin/loader/tracedat"
)

// notATrace follows what something is with what it should have been.
func notATrace(looks string) error {
	return errors.New(looks + "; tracefin reads trace.dat, ftrace text, perf.data and CTF")
}

var otherMagics = []struct {
	offset      int
	magic, kind string
}{
	{0, "\xfd7zXZ", "packed with xz (unpack it first)"},
	{4, "1AY&SY", "packed with bzip2 (unpack it first)"},
	{0, "\x04\x22\x4d\x18", "packed with lz4 (unpack it first)"},
	{0, "PK\x03\x04", "a zip archive (unpack it first)"},
	{0, "PK\x05\x06", "an empty zip archive"},
	{0, "7z\xbc\xaf", "a 7z archive (unpack it first)"},
	{257, "ustar\x00", "a tar archive (unpack it first)"},
	{257, "ustar  \x00", "a tar archive (unpack it first)"},
	{0, "\x7fELF", "an ELF program or core dump"},
	{0, "SQLite format 3\x00", "an SQLite database"},
	{0, "PAR1\x15", "a Parquet table"},
	{0, "\xd4\xc3\xb2\xa1", "a packet capture"},
	{0, "version https://git-lfs", "a Git LFS pointer (run git lfs pull)"},
}

// otherKind says what a file is, if its first bytes show that it is no trace.
func otherKind(head []byte) error {
	if len(head) == 0 {
		return notATrace("the file is empty")
	}
	if bytes.HasPrefix([]byte(tracedat.Magic), head) {
		return errors.New("the file is cut short within its first bytes")
	}
	if jsonStart.Match(head) {
		return notATrace("it is JSON")
	}
	for _, other := range otherMagics {
		if bytes.HasPrefix(head[min(len(head), other.offset):], []byte(other.magic)) {
			return notATrace("it is " + other.kind)
		}
	}
	return nil
}

var (
	jsonStart = regexp.MustCompile(`^\s*(?:\{\s*["}]|\[\s*(?:[{\["\]]|-?[\d.]+\s*,))`)
)

// likelyKind returns what a file seems to be, or "". Text may start in these ways
// too, so it is the answer only if no event turns up.
func likelyKind(head []byte) string {
	switch {
	case isPerfetto(head):
		return "a Perfetto protobuf (its traceconv tool turns that into systrace text)"
	}
	return ""
}

// isPerfetto looks for a protobuf whose only field is the first, repeated.
func isPerfetto(head []byte) bool {
	const firstField = 0x0a // It is also a newline, so text must be ruled out.
	if !bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' || r > '\r' && r < ' ' && r != '\x1b' || r == utf8.RuneError }) {
		return false
	}
	for len(head) > 0 && head[0] == firstField {
		size, length := binary.Uvarint(head[1:])
		if length <= 0 || size >= uint64(len(head)-1-length) {
			return length >= 0
		}
		head = head[1+length+int(size):]
	}
	return false
}
