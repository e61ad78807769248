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
	"github.com/tracefin/tracefin/stream"
)

// probeKind names a measurement through the Go API. Each runs in a process of its
// own, so that it starts cold and its memory can be told.
type probeKind string

const (
	probeSurvey   probeKind = "survey"
	probeSkipping probeKind = "skipping"
	probeFilter   probeKind = "filter"
	probePaint    probeKind = "paint"
	probeJump     probeKind = "jump"
	probeAnalyse  probeKind = "analyse"
	// probeSession analyses, paints, jumps and searches, as a user would in one sitting.
	probeSession probeKind = "session"
)

type request struct {
	Kind probeKind
	Path string
	// Text is the filter, or what to find.
	Text string
	// Budget is a quarter of RAM if zero, as in tracefin.
	Budget byteCount
}

// reply has the parts that the request's kind asks for.
type reply struct {
	Load     duration
	Survey   survey     `json:",omitzero"`
	Skipping []skipping `json:",omitzero"`
	Search   searching  `json:",omitzero"`
	Paint    painting   `json:",omitzero"`
	Analysis analysing  `json:",omitzero"`
	Jump     jumping    `json:",omitzero"`

	peak byteCount
}

func (b *bench) probe(ctx context.Context, in input, r request) (result reply, err error) {
	if r.Path, err = b.warm(ctx, in); err != nil {
		return result, err
	}
	self, err := os.Executable()
	if err != nil {
		return result, err
	}
	encoded, err := json.Marshal(r)
	if err != nil {
		return result, err
	}
	o, err := execute(ctx, self, "-probe", string(encoded))
	if err != nil {
		return result, err
	}
	result.peak = o.peak
	err = json.Unmarshal(o.output, &result)
	return result, err
}

func serveProbe(ctx context.Context, encoded string) (err error) {
	var r request
	if err := json.Unmarshal([]byte(encoded), &r); err != nil {
		return err
	}
	options := stream.Options{Memory: budget.Bytes(r.Budget).Apply()}
	start := time.Now()
	trace, err := loader.Open(ctx, r.Path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trace.Close()) }()
	view := stream.NewView(trace.Streams(), options)
	if err := view.Index(ctx); err != nil {
		return err
	}
	if view.Totals().Events == 0 {
		return errors.New("the trace has no events")
	}
	result := reply{Load: since(start)}
	if err := errors.Join(result.fill(ctx, r, view, options), errors.Join(view.Damage()...), ctx.Err()); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}

func (result *reply) fill(ctx context.Context, r request, view *stream.View, options stream.Options) (err error) {
	switch r.Kind {
	case probeSurvey:
		result.Survey, err = takeSurvey(ctx, view)
	case probeSkipping:
		result.Skipping, err = measureSkipping(ctx, view, options)
	case probeFilter:
		result.Search, err = measureFilter(ctx, view, r.Text)
	case probePaint:
		result.Paint = measurePainting(ctx, view)
	case probeJump:
		result.Jump = measureJumping(view)
	case probeAnalyse:
		result.Analysis, err = measureAnalysing(ctx, view)
	case probeSession:
		if result.Analysis, err = measureAnalysing(ctx, view); err != nil {
			return err
		}
		result.Paint, result.Jump = measurePainting(ctx, view), measureJumping(view)
		result.Search, err = measureFind(ctx, view, r.Text)
	default:
		err = fmt.Errorf("there is no probe %q", r.Kind)
	}
	return err
}

func since(start time.Time) duration { return duration(time.Since(start)) }
