package loader

import (
	"bytes"
	"errors"

	"github.com/tracefin/tracefin/loader/internal/tracedat"
)

// notATrace follows what something is with what it should have been.
func notATrace(looks string) error {
	return errors.New(looks + "; tracefin reads trace.dat, ftrace text, perf.data and CTF")
}

// otherKind says what a file is, if its first bytes show that it is no trace.
func otherKind(head []byte) error {
	if len(head) == 0 {
		return errors.New("the file is empty")
	}
	if bytes.HasPrefix([]byte(tracedat.Magic), head) {
		return errors.New("the file is cut short within its first bytes")
	}
	for _, other := range []struct{ magic, kind string }{
		{"\xfd7zXZ", "packed with xz (unpack it first)"},
		{"BZh91AY", "packed with bzip2 (unpack it first)"},
		{"\x04\x22\x4d\x18", "packed with lz4 (unpack it first)"},
		{"PK\x03\x04", "a zip archive (unpack it first)"},
		{"7z\xbc\xaf", "a 7z archive (unpack it first)"},
		{"\x7fELF", "a program or a core dump"},
		{"%PDF-", "a PDF document"},
		{"\x89PNG", "a picture"},
		{`{"traceEvents"`, "Trace Event JSON"},
		{"version https://git-lfs", "a Git LFS pointer (run git lfs pull)"},
	} {
		if bytes.HasPrefix(head, []byte(other.magic)) {
			return notATrace("it is " + other.kind)
		}
	}
	return nil
}

// isTar looks for the mark in an archive's first header.
func isTar(file contents) bool {
	const mark, offset = "ustar", 257
	found := make([]byte, len(mark)+1)
	_, err := file.ReadAt(found, offset)
	return err == nil && (string(found) == mark+"\x00" || string(found) == mark+" ")
}
