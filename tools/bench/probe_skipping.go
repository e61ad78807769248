//go:build linux

package main

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// skipping tells how many blocks a selection decoded, and how many it had to.
type skipping struct {
	Label             string
	Decoded, Matching blockCount
}

func measureSkipping(ctx context.Context, view *stream.View, options stream.Options) (all []skipping, err error) {
	known, err := takeSurvey(ctx, view)
	if err != nil {
		return nil, err
	}
	for _, s := range []struct {
		label string
		model.Selection
	}{
		{"a rare event", model.Selection{Events: []string{known.Rare.Name}}},
		{"a task", model.Selection{PIDs: []model.PID{model.PID(known.Task.Number)}}},
		{"a CPU", model.Selection{CPUs: []int{known.CPU.Number}}},
	} {
		one := skipping{Label: s.label}
		if one.Decoded, err = decodedBlocks(ctx, view.Streams(), options, s.Selection); err != nil {
			return nil, err
		}
		if one.Matching, err = matchingBlocks(ctx, view.Streams(), s.Selection); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

type countedSource struct {
	stream.Source
	decodes *atomic.Int64
}

func (s countedSource) Decode(block int, into *stream.Block) error {
	s.decodes.Add(1)
	return s.Source.Decode(block, into)
}

// decodedBlocks loads the streams, and counts what indexing a selection then decodes.
func decodedBlocks(ctx context.Context, streams []*stream.Stream, options stream.Options, selection model.Selection) (blockCount, error) {
	var (
		decodes atomic.Int64
		counted []*stream.Stream
	)
	for _, original := range streams {
		s := *original
		s.CPUs = slices.Clone(s.CPUs)
		for i := range s.CPUs {
			s.CPUs[i].Source = countedSource{s.CPUs[i].Source, &decodes}
		}
		counted = append(counted, &s)
	}
	view := stream.NewView(counted, options)
	if err := view.Index(ctx); err != nil {
		return 0, err
	}
	decodes.Store(0)
	err := view.Select(selection).Index(ctx)
	return blockCount(decodes.Load()), err
}

// oneBlock is a source of one of another's blocks.
type oneBlock struct {
	source stream.Source
	number int
}

func (oneBlock) Blocks() int                              { return 1 }
func (s oneBlock) Decode(_ int, into *stream.Block) error { return s.source.Decode(s.number, into) }

// matchingBlocks looks into each block by itself, with no index to go by.
func matchingBlocks(ctx context.Context, streams []*stream.Stream, selection model.Selection) (matching blockCount, err error) {
	for _, original := range streams {
		for _, cpu := range original.CPUs {
			for block := range cpu.Source.Blocks() {
				s := *original
				s.CPUs = []stream.CPU{{Number: cpu.Number, Source: oneBlock{cpu.Source, block}}}
				events, err := stream.NewView([]*stream.Stream{&s}, stream.Options{}).Select(selection).Count(ctx, nil)
				if err != nil {
					return 0, err
				}
				matching += blockCount(min(events, 1))
			}
		}
	}
	return matching, nil
}
