package loader

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tracefin/tracefin/loader/internal/tracedat"
)

// notATrace says what a file looks like from its first bytes.
func notATrace(head []byte) error {
	if len(head) == 0 {
		return errors.New("the file is empty")
	}
	if bytes.HasPrefix([]byte(tracedat.Magic), head) {
		return errors.New("the file is cut short within its first bytes")
	}
	for _, other := range []struct{ magic, kind string }{
		{"\x28\xb5\x2f\xfd", "packed with zstd (unpack it first)"},
		{"\x1f\x8b", "packed with gzip (unpack it first)"},
		{"\xfd7zXZ", "packed with xz (unpack it first)"},
		{"PERFILE2", "a perf.data"},
		{"2ELIFREP", "a perf.data"},
		{"# tracer:", "ftrace text"},
		{"version https://git-lfs", "a Git LFS pointer (run git lfs pull)"},
	} {
		if bytes.HasPrefix(head, []byte(other.magic)) {
			return fmt.Errorf("it is %s; tracefin reads trace.dat versions 6 and 7", other.kind)
		}
	}
	return errors.New("it is not a trace.dat; tracefin reads trace.dat versions 6 and 7")
}
