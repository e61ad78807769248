//go:build linux

package main

import (
	"bytes"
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
	return measureIndex(ctx, view.Select(model.Selection{Filter: filter}))
}

func measureFind(ctx context.Context, view *stream.View, text string) (searching, error) {
	info := func(dst []byte, row *stream.Row) []byte { return row.Type.Decoder.AppendText(dst, row.Payload) }
	wanted := []byte(text)
	return measureIndex(ctx, view.Find(info, func(cell []byte) bool { return bytes.Contains(cell, wanted) }))
}

func measureIndex(ctx context.Context, view *stream.View) (searching, error) {
	start := time.Now()
	err := view.Index(ctx)
	return searching{since(start), view.Totals().Events}, err
}
