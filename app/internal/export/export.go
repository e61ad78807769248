// Package export writes a selection of events as a trace.dat, as Trace Event
// JSON, as Parquet or as CSV. Start with [Job].
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
	"github.com/tracefin/tracefin/app/internal/report"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

// Format is the name of an output format.
type Format string

// The formats.
const (
	Dat     Format = "dat"
	Chrome  Format = "chrome"
	Parquet Format = "parquet"
	CSV     Format = "csv"
)

// Formats returns them all.
func Formats() []Format { return []Format{Dat, Chrome, Parquet, CSV} }

// Ending returns how the name of a file in the format ends.
func (f Format) Ending() string {
	if f == Chrome {
		return ".json"
	}
	return "." + string(f)
}

// FormatOf returns the format that a path's ending stands for, or "".
func FormatOf(path string) Format {
	for _, f := range Formats() {
		if strings.EqualFold(filepath.Ext(path), f.Ending()) {
			return f
		}
	}
	return ""
}

// Job is one export.
type Job struct {
	Format Format
	Traces []*loader.Trace
	// Whole holds every stream of the traces, whole and unshifted. Selected is
	// derived from it.
	Whole, Selected *stream.View
	// Limits holds the span, CPUs and tasks that Selected is limited to, for what
	// is drawn beside the events.
	Limits model.Selection
	// Placed tells of the streams that Selected shows otherwise than they are.
	Placed map[*stream.Stream]Placement
	// Plugins is what they made of Whole. Decor, which may be nil, gives CSV their notes.
	Plugins engine.Results
	Decor   *engine.Decor
	// Progress may be nil.
	Progress stream.Progress
}

// Placement is the name and the shift that a stream is shown with.
type Placement struct {
	Name   string
	Offset model.Time
}

func (j *Job) nameOf(s *stream.Stream) string { return cmp.Or(j.Placed[s].Name, s.Name) }

// stage returns the progress of one part of the work.
func (j *Job) stage(from, to float64) stream.Progress {
	return func(done float64) {
		if j.Progress != nil {
			j.Progress(from + done*(to-from))
		}
	}
}

// Check reports a selection that the format cannot hold.
func (j *Job) Check() error {
	if j.Format == Dat {
		return j.owner().CanWriteDat(j.Selected.Streams())
	}
	return nil
}

// owner returns the trace of the first selected stream.
func (j *Job) owner() *loader.Trace {
	streams := j.Selected.Streams()
	owns := func(t *loader.Trace) bool { return len(streams) > 0 && slices.Contains(t.Streams(), streams[0]) }
	return j.Traces[max(slices.IndexFunc(j.Traces, owns), 0)]
}

// Save writes a file in one step: an error or a cancel leaves what was there.
// The notes are for the user.
func (j *Job) Save(ctx context.Context, path string) (notes []string, err error) {
	if err := j.Check(); err != nil {
		return nil, err
	}
	err = atomicfile.Stream(path, 0o666, func(w atomicfile.Writer) error {
		if j.Format == Dat {
			notes, err = j.writeDat(ctx, w)
		} else {
			err = j.Write(ctx, w)
		}
		return cmp.Or(ctx.Err(), err)
	})
	return notes, err
}

// ErrNeedsFile is for a format whose start is written last.
var ErrNeedsFile = errors.New("a trace.dat cannot be written to a stream: name a file")

// Write writes any format but [Dat], from start to end.
func (j *Job) Write(ctx context.Context, w io.Writer) error {
	switch j.Format {
	case Chrome:
		return j.writeChrome(ctx, w)
	case Parquet:
		return j.writeParquet(ctx, w)
	case CSV:
		return j.writeCSV(ctx, w)
	default:
		return ErrNeedsFile
	}
}

func (j *Job) writeDat(ctx context.Context, w io.WriterAt) ([]string, error) {
	notes, err := j.owner().WriteDat(ctx, w, loader.Cut{Whole: j.Whole, Kept: j.Selected, Progress: j.Progress})
	for _, s := range j.Selected.Streams() {
		if j.Placed[s].Offset != 0 {
			notes = append(notes, fmt.Sprintf("stream %s keeps its recorded times, without its shift", j.nameOf(s)))
		}
	}
	return notes, err
}

func (j *Job) writeCSV(ctx context.Context, w io.Writer) error {
	header, format, err := report.Options{Format: "csv", Decor: j.Decor}.Formatter(j.Selected.Streams())
	if err != nil {
		return err
	}
	if _, err := io.WriteString(w, header); err != nil {
		return err
	}
	renamed := map[*stream.Stream]*stream.Stream{}
	for _, s := range j.Selected.Streams() {
		if twin := *s; j.nameOf(s) != s.Name {
			twin.Name, renamed[s] = j.nameOf(s), &twin
		}
	}
	return j.Selected.Write(ctx, w, func(dst []byte, row *stream.Row) []byte {
		row.Stream = cmp.Or(renamed[row.Stream], row.Stream)
		return format(dst, row)
	}, j.Progress)
}
