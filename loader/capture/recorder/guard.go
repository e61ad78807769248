//go:build linux

package recorder

import (
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/tracefin/tracefin/loader/capture"
)

// sinkTimeout is how long one call to the sink may take after a stop. Tracing is off by then.
const sinkTimeout = 4 * time.Second

var errSinkStuck = errors.New("the end of the recording is missing, since nothing was reading it")

// guard is the sink as the loop sees it. The loop holds its lock except while in
// the sink, which lets another goroutine stop tracing, or give the loop up, there.
type guard struct {
	sink capture.Sink

	mu sync.Mutex
	// calls counts those begun; waiting is set during one.
	calls     uint64
	waiting   bool
	abandoned bool
	// seen is the call that abandonIfStuck last found, and seenAt when it first did.
	seen   uint64
	seenAt time.Time
}

func newGuard(sink capture.Sink) *guard { return &guard{sink: sink} }

func (g *guard) run(loop func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	loop()
}

// interject runs f at a time when the loop is in the sink, or is not running.
func (g *guard) interject(f func()) { g.run(f) }

// abandonIfStuck ensures that a loop that has long been in one call never runs again.
func (g *guard) abandonIfStuck(timeout time.Duration) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.waiting || g.seen != g.calls {
		g.seen, g.seenAt = g.calls, time.Now()
		return false
	}
	g.abandoned = time.Since(g.seenAt) >= timeout
	return g.abandoned
}

func (g *guard) leave() {
	g.calls++
	g.waiting = true
	g.mu.Unlock()
}

func (g *guard) resume() {
	g.mu.Lock()
	if g.waiting = false; g.abandoned {
		runtime.Goexit()
	}
}

func (g *guard) Begin(machine capture.Machine, buffers []capture.Buffer) error {
	g.leave()
	defer g.resume()
	return g.sink.Begin(machine, buffers)
}

func (g *guard) Pages(buffer, cpu int, pages []byte) error {
	g.leave()
	defer g.resume()
	return g.sink.Pages(buffer, cpu, pages)
}

func (g *guard) Text(buffer int, lines []byte) error {
	g.leave()
	defer g.resume()
	return g.sink.Text(buffer, lines)
}

func (g *guard) Table(table capture.Table, text []byte) error {
	g.leave()
	defer g.resume()
	return g.sink.Table(table, text)
}

func (g *guard) Status(status capture.Status) error {
	g.leave()
	defer g.resume()
	return g.sink.Status(status)
}

func (g *guard) Note(text string) error {
	g.leave()
	defer g.resume()
	return g.sink.Note(text)
}

func (g *guard) Output(text []byte) error {
	g.leave()
	defer g.resume()
	return g.sink.Output(text)
}
