// Package cache keeps the index and the tables of large traces on disk, so that they
// reopen at once. docs/cache.md describes it. Start with [Folder.Open].
//
// It is only ever a short cut, so it has no errors: what cannot be read is made again,
// and what cannot be written is not kept.
package cache

import (
	"bufio"
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

// Entry is the place of one open trace in the cache. It is an [engine.Cache]. One
// for a trace that cannot be cached does nothing.
type Entry struct {
	folder Folder
	trace  *loader.Trace
	// inputs holds the trace's files, and state what they were when it was opened.
	inputs []string
	state  digest
	// name is that of the entry's file, or "" if it has none. key is all that its contents depend on.
	name   string
	key    digest
	opened time.Time

	mu sync.Mutex
	// saved is the file as it was found, or nil.
	saved *savedFile
	// hasIndex and hasTables are set for what need not be written again.
	hasIndex, hasTables bool
}

// Open is [loader.Open], and also returns the trace's entry. Close that with the trace.
func (f Folder) Open(ctx context.Context, paths ...string) (*loader.Trace, *Entry, error) {
	began := time.Now()
	before := identities(paths)
	trace, err := loader.Open(ctx, paths...)
	if err != nil {
		return nil, nil, err
	}
	e := &Entry{folder: f, trace: trace, opened: time.Now()}
	inputs, known := trace.Inputs()
	build, knownBuild := thisBuild()
	if f.Path == "" || !known || !knownBuild || !e.isSound() {
		return trace, e, nil
	}
	// The paths must still lead to the files that were opened, and those be as they were then.
	if e.inputs, known = absolute(inputs); known && slices.Equal(before, identities(paths)) {
		if e.state, known = stateOf(ctx, e.inputs, began); known {
			e.name, e.key = nameOf(e.inputs), keyOf(build, e.state, trace.Streams())
		}
	}
	return trace, e, nil
}

// isSound reports whether the trace's events will read the same each time. Damage may
// come of a failing disk or network, and so be gone the next time.
func (e *Entry) isSound() bool {
	return len(e.trace.Damage()) == 0 && !slices.ContainsFunc(e.trace.Streams(), func(s *stream.Stream) bool {
		return s.Symbols != nil && s.Symbols.Unwinds()
	})
}

// IsActive reports whether the trace can be cached.
func (e *Entry) IsActive() bool { return e.name != "" }

// serves reports whether a view is of the trace's streams alone, unshifted.
func (e *Entry) serves(view *stream.View) bool {
	return e.IsActive() && slices.Equal(view.Streams(), e.trace.Streams()) &&
		!slices.ContainsFunc(view.Streams(), func(s *stream.Stream) bool { return view.Offset(s) != 0 })
}

// RestoreIndex implements [engine.Cache].
func (e *Entry) RestoreIndex(ctx context.Context, view *stream.View) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.serves(view) || view.Progress() > 0 {
		return false
	}
	if e.saved == nil {
		e.saved = e.folder.find(e.name, e.key)
	}
	index := e.saved.read(ctx, indexPart)
	restored := index != nil && view.RestoreIndex(bufio.NewReader(index)) == nil
	e.hasIndex = e.hasIndex || restored
	return restored
}

// Tables implements [engine.Cache].
func (e *Entry) Tables(ctx context.Context, view *stream.View) *io.SectionReader {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.serves(view) {
		return nil
	}
	tables := e.saved.read(ctx, tablesPart)
	e.hasTables = e.hasTables || tables != nil && e.hasIndex
	return tables
}

// Save implements [engine.Cache].
func (e *Entry) Save(ctx context.Context, view *stream.View, analysis *engine.Analysis) {
	e.mu.Lock()
	defer e.mu.Unlock()
	withTables := analysis != nil && analysis.IsWhole()
	if !e.serves(view) || e.hasIndex && (e.hasTables || !withTables) || view.Progress() < 1 {
		return
	}
	if isQuick := time.Since(e.opened) < e.folder.MinTime || view.Totals().Events < e.folder.MinEvents; isQuick {
		return
	}
	if now, known := stateOf(ctx, e.inputs, time.Now()); !known || now != e.state || !e.isSound() || len(view.Damage()) > 0 {
		return
	}
	// Tables that do not fit still leave the index worth keeping.
	saved := withTables && e.folder.write(ctx, e.name, e.key, view.SaveIndex, analysis.Save) == nil
	if saved || e.hasIndex || e.folder.write(ctx, e.name, e.key, view.SaveIndex) == nil {
		e.hasIndex, e.hasTables = true, withTables
	}
}

// Close ends the use of the tables that came from the entry.
func (e *Entry) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.saved != nil {
		_ = e.saved.file.Close() // It was only read.
	}
}

func identities(paths []string) (all []identity) {
	for _, path := range paths {
		var id identity
		if info, err := os.Stat(path); err == nil {
			id, _ = identityOf(path, info)
		}
		all = append(all, id)
	}
	return all
}
