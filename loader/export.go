package loader

import (
	"context"
	"errors"
	"fmt"
	"io"

	datcut "github.com/tracefin/tracefin/loader/tracedat/cut"
	"github.com/tracefin/tracefin/stream"
)

// Cut is some of a trace's events, for [Trace.WriteDat].
type Cut struct {
	// Whole is a view of all the trace's streams, and Kept is derived from it.
	Whole, Kept *stream.View
	// Progress may be nil.
	Progress stream.Progress
}

// WriteDat writes a cut as a trace.dat, from the start of w. The kept streams
// must all be of one file, itself a trace.dat, and keep their recorded times. It
// indexes that file, to learn the names of the tasks. The notes are for the user.
func (t *Trace) WriteDat(ctx context.Context, w io.WriterAt, cut Cut) (notes []string, err error) {
	source, err := t.datOf(cut.Kept.Streams())
	if err != nil {
		return nil, err
	}
	whole := cut.Whole.Only(nil)
	for _, s := range source.streams {
		whole = whole.Merge(cut.Whole.Only(s))
	}
	if err := whole.Index(ctx); err != nil {
		return nil, err
	}
	return datcut.Write(ctx, w, source.dat(), datcut.Cut{Streams: source.streams, Whole: whole, Kept: cut.Kept, Progress: cut.Progress})
}

// CanWriteDat returns why [Trace.WriteDat] would refuse some streams, or nil.
func (t *Trace) CanWriteDat(kept []*stream.Stream) error {
	_, err := t.datOf(kept)
	return err
}

func (t *Trace) datOf(kept []*stream.Stream) (*part, error) {
	if len(kept) == 0 {
		return nil, errors.New("no stream is selected")
	}
	owners := map[*stream.Stream]*part{}
	for i := range t.parts {
		for _, s := range t.parts[i].streams {
			owners[s] = &t.parts[i]
		}
	}
	source := owners[kept[0]]
	for _, s := range kept {
		if source == nil || owners[s] != source {
			return nil, errors.New("a trace.dat is cut from one file, and these streams are of several: export each on its own")
		}
	}
	if source.dat() == nil {
		return nil, fmt.Errorf("%s is not a trace.dat, so none can be cut from it: choose another format", source.name)
	}
	return source, nil
}
