package tracedat

import (
	"io"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// ReadTracingData reads the headers that perf stores with its tracepoints. They
// are those of version 6 under another version number, and hold no buffer.
// Beside an error it returns what came before the fault. It goes on using r.
func ReadTracingData(r *io.SectionReader) (container.Metadata, error) {
	f, d := readStart(r)
	f.readHeaders6(d)
	return f.Metadata, d.Err
}
