package session

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

type sharkMarkers struct {
	A sharkMarker `json:"markA"`
	B sharkMarker `json:"markB"`
}

// sharkMarker counts rows as a [stream.View] does: over all streams after their
// offsets, before any filter, with a row for each loss.
type sharkMarker struct {
	IsSet bool  `json:"isSet"`
	Row   int64 `json:"row"`
}

// place sets the markers of a session that had the given number of streams in
// KernelShark.
func (k sharkMarkers) place(ctx context.Context, s *Session, streams int) error {
	if !k.A.IsSet && !k.B.IsSet {
		return nil
	}
	if len(s.State.Streams) != streams {
		return errors.New("the rows cannot be counted without every trace")
	}
	files := make([][]*stream.Stream, len(s.Files))
	for i, path := range s.Files {
		// One at a time, since the loader renames the streams of several files.
		trace, err := loader.Open(ctx, path)
		if err != nil {
			return err
		}
		defer func() { _ = trace.Close() }()
		files[i] = trace.Streams()
	}
	view, err := mergedView(s, files)
	if err != nil {
		return err
	}
	if err := view.Index(ctx); err != nil {
		return err
	}
	var errA, errB error
	s.State.MarkerA, errA = k.A.time(view)
	s.State.MarkerB, errB = k.B.time(view)
	if errA != nil {
		return errA
	}
	return errB
}

// mergedView returns the session's listed streams, each moved by its offset.
func mergedView(s *Session, files [][]*stream.Stream) (*stream.View, error) {
	all := stream.NewView(slices.Concat(files...), stream.Options{})
	var shifted []*stream.View
	for _, shown := range s.State.Streams {
		held := files[shown.File]
		i := slices.IndexFunc(held, func(candidate *stream.Stream) bool { return candidate.Name == shown.Name })
		if i < 0 {
			return nil, fmt.Errorf("%s has no stream %q", forPeople(s.Files[shown.File]), shown.Name)
		}
		shifted = append(shifted, all.Only(held[i]).Shift(shown.Offset))
	}
	return shifted[0].Merge(shifted[1:]...), nil
}

// time returns nil for a marker that is not set.
func (k sharkMarker) time(view *stream.View) (t *model.Time, err error) {
	if !k.IsSet {
		return t, nil
	}
	if k.Row >= 0 {
		if rows := view.Rows(k.Row, 1); len(rows) == 1 && isTime(rows[0].Time) {
			return &rows[0].Time, nil
		}
	}
	return nil, fmt.Errorf("the traces have no row %d", k.Row)
}
