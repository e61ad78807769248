package loader

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/loader/internal/damage"
	"github.com/tracefin/tracefin/loader/internal/unpack"
	"github.com/tracefin/tracefin/stream"
)

const (
	// maxArchiveDepth allows for an archive that was put in another on its way.
	maxArchiveDepth = 2
	maxMembers      = 100_000
	maxTraces       = 256
)

// archive is the traces in a zip or tar file.
type archive struct {
	members Trace
	folder  extraction
	// others holds the names of the members that are no traces.
	others []string
	damage damage.Log
}

// member is a regular file of an archive.
type member struct {
	name string
	data io.Reader
}

// openArchive takes how much of the archive has been read, and its members. Their list may end with a fault.
func (t *Trace) openArchive(ctx context.Context, input func() int64, members iter.Seq2[member, error]) (recording, error) {
	if t.depth >= maxArchiveDepth {
		return nil, fmt.Errorf("its archives lie within each other over the limit of %d deep", maxArchiveDepth)
	}
	a := &archive{members: Trace{depth: t.depth + 1, budget: cmp.Or(t.budget, &unpack.Budget{Input: input})}}
	if err := a.read(ctx, members); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *archive) read(ctx context.Context, members iter.Seq2[member, error]) error {
	count := 0
	for m, fault := range members {
		if count++; fault == nil {
			// A name is only ever a path below the archive's top.
			m.name = path.Clean("/" + strings.ReplaceAll(m.name, `\`, "/"))[1:]
			fault = a.note(m.name, a.add(ctx, m))
		}
		switch err := cmp.Or(ctx.Err(), a.members.budget.Err(), a.folder.err); {
		case err != nil:
			return err
		case errors.Is(fault, unpack.ErrBomb):
			return unpack.ErrBomb
		case count > maxMembers:
			return fmt.Errorf("it has over the limit of %s files", humanize.Comma(maxMembers))
		case len(a.members.parts) > maxTraces:
			return fmt.Errorf("it has over the limit of %d traces (unpack it, and open some)", maxTraces)
		}
		a.damage.Note(fault)
	}
	if err := a.openFolders(ctx); err != nil || len(a.members.parts) > 0 {
		return err
	}
	if faults := a.damage.All(); len(faults) > 0 {
		return faults[0]
	}
	return notATrace("it is an archive with no trace in it")
}

// note returns a member's fault under its name, unless it is only that it is no trace.
func (a *archive) note(name string, err error) error {
	if _, isOther := errors.AsType[notATrace](err); isOther {
		a.others = append(a.others, name)
		return nil
	}
	if err != nil {
		return named(name, err)
	}
	return nil
}

func (a *archive) add(ctx context.Context, m member) error {
	if m.name == "" || strings.HasPrefix(path.Base(m.name), "._") {
		return nil // macOS keeps a file's attributes under such a name.
	}
	data := bufio.NewReaderSize(m.data, sniffSize)
	head, err := data.Peek(sniffSize)
	if len(head) == 0 && !errors.Is(err, io.EOF) {
		return err
	}
	if mayBeInFolder(m.name, head) {
		return a.folder.add(ctx, m.name, a.members.budget.Meter(data))
	}
	return a.members.addSequential(ctx, part{name: m.name}, data)
}

// mayBeInFolder reports whether a member may be part of a recording that is a folder.
// CTF's data need not have a magic number.
func mayBeInFolder(name string, head []byte) bool {
	if base := path.Base(name); base == "metadata" || perfFolderName.MatchString(base) && bytes.IndexByte(head, 0) >= 0 && !unpack.IsPacked(head) {
		return true
	}
	isKnown := formatOf(head) != nil || unpack.IsPacked(head) || isZip(head) || isTar(head) || otherKind(head) != nil
	isUTF16 := bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
	return !isKnown && !isUTF16 && bytes.IndexByte(head, 0) >= 0
}

func (a *archive) Streams(ctx context.Context) ([]*stream.Stream, error) {
	err := a.members.makeStreams(ctx)
	return a.members.Streams(), err
}

func (a *archive) Damage() []error { return append(a.damage.All(), a.members.Damage()...) }

func (a *archive) Notes() []string {
	const maxNamed = 3
	notes := a.members.Notes()
	if len(a.others) == 0 {
		return notes
	}
	names := slices.Clone(a.others[:min(len(a.others), maxNamed)])
	if rest := len(a.others) - len(names); rest > 0 {
		names = append(names, english.Plural(rest, "other file", "other files"))
	}
	return append(notes, "no trace is in "+english.WordSeries(names, "or"))
}

func (a *archive) Close() error { return errors.Join(a.members.Close(), a.folder.remove()) }
