//go:build linux

package main

import (
	"context"
	"time"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// searching is the indexing of a view that is narrowed from a loaded one.
type searching struct {
	Elapsed duration
	Hits    int64
}

func measureFilter(ctx context.Context, view *stream.View, text string) (searching, error) {
	filter, err := model.ParseFilter(text)
	if err != nil {
		return searching{}, err
	}
	start, view := time.Now(), view.Select(model.Selection{Filter: filter})
	err = view.Index(ctx)
	return searching{since(start), view.Totals().Events}, err
}
