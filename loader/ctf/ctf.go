// Package ctf reads the Common Trace Format, versions 1.8 and 2, and the ring
// buffers that a killed LTTng producer left behind.
//
// A trace is a folder with a metadata file and data files. Its packets are
// gathered into runs, the runs of one writer into a channel, and the channels
// of one CPU into a lane, which is the source of that CPU's blocks.
package ctf

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/ctf/record"
	"github.com/tracefin/tracefin/loader/ctf/schema"
	"github.com/tracefin/tracefin/loader/internal/damage"
)

// Folder is the traces in and below one folder. It keeps no file open, since a
// rotated trace may have more than a process can hold.
type Folder struct {
	// root is absolute, in case the program changes its folder.
	root      string
	traces    []*trace
	pieceSize int64
	damage    damage.Log
	notes     []string
}

// trace is one CTF trace, which LTTng may have spread over several folders.
type trace struct {
	*schema.Trace
	// folders holds their paths from the root.
	folders      []string
	metadataSize int
	layout       *record.Layout
	files        []*dataFile
	recovery     recovery
	// unread holds the names of the data files that are missing, or hold no packet that can be read.
	unread []string
}

func (t *trace) isLTTng() bool { return strings.HasPrefix(t.Environment["tracer_name"], "lttng") }

// Open reads the metadata and the packets' headers of the traces in and below a
// folder, or of the trace that a file belongs to. It returns nil and no error
// if the path has nothing to do with CTF.
func Open(ctx context.Context, path string) (*Folder, error) {
	root := rootOf(path)
	if root == "" {
		return nil, nil
	}
	absolute, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	found, depth := finder{root: absolute, seen: map[string]bool{}}, 0
	if root == path {
		depth = maxFolderDepth
	}
	switch found.search(ctx, ".", depth); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(found.folders) > 0:
	case root != path:
		return nil, errors.New("it is part of a CTF trace whose metadata file is missing")
	case len(found.faults) > 0:
		return nil, found.faults[0]
	default:
		return nil, nil
	}
	f := &Folder{root: absolute, pieceSize: usualPieceSize}
	for _, err := range found.faults {
		f.damage.Note(err)
	}
	for _, folder := range found.folders {
		f.addTrace(folder)
	}
	f.traces = slices.DeleteFunc(f.traces, func(t *trace) bool { return !f.load(ctx, t) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if len(f.traces) == 0 {
		return nil, f.damage.All()[0]
	}
	return f, nil
}

// Damage returns the faults that lie in no lane, and the changes to files that
// reading has met. The lanes report the others.
func (f *Folder) Damage() []error {
	all := f.damage.All()
	for _, t := range f.traces {
		for _, file := range t.files {
			if err := file.watch.Damage(); err != nil && len(all) < damage.Most {
				all = append(all, fmt.Errorf("%s: %w", file.name, err))
			}
		}
	}
	return all
}

// Notes tells what was recovered, and which files were left out.
func (f *Folder) Notes() []string { return f.notes }

// fault notes damage to a file, given its path from the root.
func (f *Folder) fault(name string, err error) {
	if err != nil {
		f.damage.Note(fmt.Errorf("%s: %w", name, err))
	}
}

// addTrace joins the chunks and snapshots of one LTTng trace, whose metadata
// only grows. Other tracers may give every run of a program the same UUID.
func (f *Folder) addTrace(folder string) {
	name := filepath.Join(folder, metadataName)
	metadata, size, err := readMetadata(filepath.Join(f.root, name))
	if f.fault(name, err); metadata == nil || err != nil && len(metadata.Events) == 0 {
		return
	}
	at := slices.IndexFunc(f.traces, func(t *trace) bool { return t.UUID == metadata.UUID })
	if at < 0 || metadata.UUID == "" || !(&trace{Trace: metadata}).isLTTng() {
		at, f.traces = len(f.traces), append(f.traces, &trace{})
	}
	t := f.traces[at]
	if t.folders = append(t.folders, folder); size >= t.metadataSize {
		t.Trace, t.metadataSize = metadata, size
	}
}

// load finds a trace's packets, and reports whether its metadata can be used.
func (f *Folder) load(ctx context.Context, t *trace) bool {
	var err error
	if t.layout, err = record.Compile(t.Trace); err != nil {
		f.fault(filepath.Join(t.folders[0], metadataName), err)
		return false
	}
	for _, folder := range t.folders {
		f.surveyFolder(ctx, t, folder)
	}
	return true
}
