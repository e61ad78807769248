//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

// probeKind names a measurement through the Go API. Each runs in a process of its
// own, so that it starts cold and its memory can be told.
type probeKind string

const (
	probeSurvey   probeKind = "survey"
	probeSkipping probeKind = "skipping"
	probeFilter   probeKind = "filter"
	probeFrames   probeKind = "frames"
	probeAnalyses probeKind = "analyses"
	// probeQuestions analyses a trace and asks about it.
	probeQuestions probeKind = "questions"
	// probeSession also paints and jumps, as a user would in one sitting, and asks nothing that is about all of a task's life.
	probeSession probeKind = "session"
	// probePerfettoFloor prints the number of a Perfetto trace's fields, in place of a reply.
	probePerfettoFloor probeKind = "perfetto-floor"
)

type request struct {
	Kind probeKind
	Path string
	// Text is the filter.
	Text string
	// Budget is a quarter of RAM if zero, as in tracefin.
	Budget byteCount
}

// reply has the parts that the request's kind asks for.
type reply struct {
	// Load includes the analyses, if the kind needs them.
	Load     duration
	Events   int64
	Survey   survey     `json:",omitzero"`
	Skipping []skipping `json:",omitzero"`
	Search   searching  `json:",omitzero"`
	Paint    painting   `json:",omitzero"`
	Answers  answering  `json:",omitzero"`
	Jump     jumping    `json:",omitzero"`

	peak byteCount
}

func (b *bench) probe(ctx context.Context, in input, r request) (result reply, err error) {
	if r.Path, err = b.warm(ctx, in); err != nil {
		return result, err
	}
	return probeFile(ctx, r)
}

func probeFile(ctx context.Context, r request) (result reply, err error) {
	o, err := runProbe(ctx, r)
	if err != nil {
		return result, err
	}
	result.peak = o.peak
	err = json.Unmarshal(o.output, &result)
	return result, err
}

func runProbe(ctx context.Context, r request) (outcome, error) {
	self, err := os.Executable()
	if err != nil {
		return outcome{}, err
	}
	encoded, err := json.Marshal(r)
	if err != nil {
		return outcome{}, err
	}
	return execute(ctx, self, "-probe", string(encoded))
}

func serveProbe(ctx context.Context, encoded string) (err error) {
	var r request
	if err := json.Unmarshal([]byte(encoded), &r); err != nil {
		return err
	}
	if r.Kind == probePerfettoFloor {
		return printPerfettoFloor(r.Path)
	}
	options := stream.Options{Memory: budget.Bytes(r.Budget).Apply()}
	start := time.Now()
	trace, err := loader.Open(ctx, r.Path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trace.Close()) }()
	view := stream.NewView(trace.Streams(), options)
	var sets []*tables.Set
	if r.Kind == probeAnalyses || r.Kind == probeQuestions || r.Kind == probeSession {
		analysis := engine.NewAnalysis(view)
		analysis.Index = true
		if sets, err = analysis.Run(ctx, nil); err != nil {
			return err
		}
	}
	if err := view.Index(ctx); err != nil {
		return err
	}
	if view.Totals().Events == 0 {
		return errors.New("the trace has no events")
	}
	result := reply{Load: since(start), Events: view.Totals().Events}
	if err := errors.Join(result.fill(ctx, r, view, sets, options), errors.Join(view.Damage()...), ctx.Err()); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}

func (result *reply) fill(ctx context.Context, r request, view *stream.View, sets []*tables.Set, options stream.Options) (err error) {
	switch r.Kind {
	case probeSurvey:
		result.Survey, err = takeSurvey(ctx, view)
	case probeSkipping:
		result.Skipping, err = measureSkipping(ctx, view, options)
	case probeFilter:
		result.Search, err = measureFilter(ctx, view, r.Text)
	case probeFrames:
		result.Paint, result.Jump = measurePainting(ctx, view), measureJumping(view)
	case probeAnalyses:
		_, err = wholeTables(view, sets)
	case probeQuestions:
		result.Answers, err = measureAnswering(ctx, view, sets, true)
	case probeSession:
		result.Answers, err = measureAnswering(ctx, view, sets, false)
		result.Paint, result.Jump = measurePainting(ctx, view), measureJumping(view)
	default:
		err = fmt.Errorf("there is no probe %q", r.Kind)
	}
	return err
}

func since(start time.Time) duration { return duration(time.Since(start)) }
