package sweep

import (
	"context"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// patience is far more than any fixture needs, so that only a hang runs out of it.
const patience = time.Minute

// Event is what is compared of one event.
type Event struct {
	Stream              string
	CPU                 int
	Time                model.Time
	PID                 model.PID
	Name, Payload, Text string
}

// Reading is all that the loader makes of a trace.
type Reading struct {
	// Events are in merged order, without the losses.
	Events []Event
	Losses int
	// Refusal is why the trace did not open, or nil.
	Refusal error
	// Damage is what makes a subcommand exit with 3. Marked is that part of it
	// which the lanes report, and so the timeline shows.
	Damage, Marked []error
	Notes          []string
}

// Complained reports whether the trace was refused or called damaged.
func (r Reading) Complained() bool { return r.Refusal != nil || len(r.Damage) > 0 }

// Read writes the fixture's files, opens them, and decodes every field and text.
// It fails the test on a hang, and on a fault that does not name the trace.
func (f Fixture) Read(t testing.TB) (reading Reading) {
	t.Helper()
	folder := t.TempDir()
	for name, data := range f.Files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, data, 0o600))
	}
	path, done := filepath.Join(folder, f.Open), make(chan error, 1)
	go func() { done <- reading.read(t.Context(), path) }()
	select {
	case err := <-done:
		require.NoError(t, err)
	case <-time.After(patience):
		var stacks strings.Builder
		_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1) // A Builder cannot fail.
		t.Fatalf("still reading after %v:\n%s", patience, stacks.String())
	}
	if reading.Refusal != nil {
		require.ErrorContains(t, reading.Refusal, path)
	}
	for _, fault := range reading.Damage {
		require.ErrorContains(t, fault, path)
	}
	return reading
}

func (r *Reading) read(ctx context.Context, path string) error {
	trace, refusal := loader.Open(ctx, path)
	if r.Refusal = refusal; refusal != nil {
		return nil
	}
	defer func() { _ = trace.Close() }() // It was only read.
	view := stream.NewView(trace.Streams(), stream.Options{})
	if err := view.Index(ctx); err != nil {
		return err
	}
	err := view.Visit(ctx, func(*stream.Stream, *model.EventType) stream.Visitor { return r.add }, nil)
	r.Marked, r.Notes = view.Damage(), trace.Notes()
	r.Damage = append(trace.Damage(), r.Marked...)
	return err
}

func (r *Reading) add(row *stream.Row) {
	if row.IsLoss() {
		r.Losses++
		return
	}
	model.AppendRawFields([]byte(row.Flags()), row.Type.Decoder, row.Payload)
	r.Events = append(r.Events, Event{
		Stream: row.Stream.Name, CPU: row.CPU, Time: row.Time, PID: row.PID,
		Name: row.Type.Name, Payload: string(row.Payload), Text: row.Text(),
	})
}
