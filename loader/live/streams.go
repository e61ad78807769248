package live

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracefin/tracefin/loader/ftracetext"
	"github.com/tracefin/tracefin/loader/journal"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/stream"
)

const (
	// Text is parsed anew from its start, and then left for this many times as long as that took.
	restFactor = 4
	// textInMemory is the most text whose events are not kept in a temporary file.
	textInMemory = 16 << 20
)

// streams keeps a capture's streams up with its journal.
type streams struct {
	ctx     context.Context
	journal *journal.Writer
	path    string
	maker   *tracedat.Live
	current atomic.Pointer[[]*stream.Stream]
	// isWatched spares a capture that is only saved the parsing of its text.
	isWatched     atomic.Bool
	rounds, ended chan struct{}

	// parsing guards what follows, which is by buffer.
	parsing sync.Mutex
	parsed  []int64
	// spooled holds the latest texts. The collector frees the older ones, which a view may still read.
	spooled map[int]*ftracetext.Text
}

func newStreams(ctx context.Context, j *journal.Writer, path string, changed chan<- struct{}) *streams {
	buffers := j.Buffers()
	s := &streams{
		ctx: ctx, journal: j, path: path, maker: tracedat.NewLive(j.Machine()), rounds: make(chan struct{}, 1),
		ended: make(chan struct{}), parsed: make([]int64, len(buffers)), spooled: map[int]*ftracetext.Text{},
	}
	all := make([]*stream.Stream, len(buffers))
	for i, b := range buffers {
		// A buffer of text starts as one with no CPUs.
		all[i] = s.maker.PageStream(b)
		all[i].File = path
	}
	s.current.Store(&all)
	if slices.ContainsFunc(buffers, func(b tracedat.LiveBuffer) bool { return b.Text != nil }) {
		go s.follow(changed)
	}
	return s
}

func (s *streams) list() []*stream.Stream {
	if !s.isWatched.Swap(true) {
		s.parseText()
	}
	return slices.Clone(*s.current.Load())
}

func (s *streams) follow(changed chan<- struct{}) {
	for {
		select {
		case <-s.rounds:
		case <-s.ended:
			return
		}
		start := time.Now()
		if s.parseText() {
			signal(changed)
			time.Sleep(restFactor * time.Since(start))
		}
	}
}

// parseText replaces the streams that have more text, and reports whether there were any.
func (s *streams) parseText() (isNew bool) {
	if !s.isWatched.Load() {
		return false
	}
	s.parsing.Lock()
	defer s.parsing.Unlock()
	all := slices.Clone(*s.current.Load())
	for i, b := range s.journal.Buffers() {
		if b.Text == nil || b.Text.Size() == s.parsed[i] || s.ctx.Err() != nil {
			continue
		}
		made, err := s.textStream(i, b)
		if s.parsed[i] = b.Text.Size(); err != nil {
			s.journal.Remark("the latest text is recorded but cannot be shown: " + err.Error())
			continue
		}
		made.File, all[i], isNew = s.path, made, true
	}
	s.current.Store(&all)
	return isNew
}

func (s *streams) textStream(position int, b tracedat.LiveBuffer) (*stream.Stream, error) {
	if b.Text.Size() <= textInMemory {
		return s.maker.TextStream(s.ctx, b)
	}
	text, err := ftracetext.Read(s.ctx, io.NewSectionReader(b.Text, 0, b.Text.Size()))
	if err != nil {
		return nil, err
	}
	s.spooled[position] = text
	made, err := text.Streams(s.ctx)
	if err != nil {
		return nil, err
	}
	return s.maker.Label(made[0], b), nil
}

// finish follows the journal's end.
func (s *streams) finish() {
	close(s.ended)
	s.parseText()
}

func (s *streams) close() (err error) {
	s.parsing.Lock()
	defer s.parsing.Unlock()
	for _, text := range s.spooled {
		err = errors.Join(err, text.Close())
	}
	return err
}
