package ctf

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/internal/ctf/record"
)

// dataFile is a file of packets from one writer.
type dataFile struct {
	// name is its path from the root.
	path, name string
	size       int64
	layout     *record.Layout
	// ring is set for a ring buffer, and lists where its packets lie.
	ring *ringFile
	// first is the header of its first packet.
	first record.Header
}

// surveyFolder reads the first packet of each of a folder's files.
func (f *Folder) surveyFolder(ctx context.Context, t *trace, folder string) {
	entries, err := os.ReadDir(filepath.Join(f.root, folder))
	f.fault(folder, err)
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		file := &dataFile{path: filepath.Join(f.root, name), name: name, layout: t.layout}
		if entry.Name() == metadataName || strings.HasPrefix(entry.Name(), ".") || ctx.Err() != nil {
			continue
		}
		info, err := os.Stat(file.path)
		if f.fault(name, err); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			continue
		}
		file.size = info.Size()
		start := head(file.path)
		if isRing(start) {
			f.fault(name, t.recovery.read(file))
		}
		if t.layout.HasMagic() && isForeign(start) {
			f.notes = append(f.notes, name+" is not part of the trace, so it was left out")
		} else if f.fault(name, file.readFirst(ctx)); file.first.Stream != nil {
			t.files = append(t.files, file)
		}
	}
}

// isForeign reports whether a file is of a kind that people keep beside a trace,
// and so is not one of its own that is damaged.
func isForeign(start []byte) bool {
	if len(start) == 0 || isData(start) {
		return false
	}
	isText := !slices.ContainsFunc(start, func(b byte) bool { return b < '\t' || b == 0xff })
	return isText || slices.ContainsFunc(foreignMagics, func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) })
}

// foreignMagics start a trace.dat, a perf.data, a program and some archives.
var foreignMagics = []string{"\x17\x08Dtracing", "PERFILE2", "\x7fELF", "\x1f\x8b", "\x28\xb5\x2f\xfd", "\xfd7zXZ", "PK\x03\x04"}

// readFirst returns an error only if the file has no packet that can be read.
func (f *dataFile) readFirst(ctx context.Context) (fault error) {
	f.eachPacket(ctx, 0, func(_ *reader, p *packet) bool {
		f.first, fault = p.Header, nil
		return false
	}, func(err error) {
		if fault == nil {
			fault = err
		}
	})
	return fault
}

// eachPacket visits a file's packets until told to stop, with the reader at the
// first record of each. The stream's clock starts at the given value.
func (f *dataFile) eachPacket(ctx context.Context, clock uint64, visit func(*reader, *packet) bool, fault func(error)) {
	r, err := f.open(headerWindow)
	if err != nil {
		fault(err)
		return
	}
	defer r.close()
	if r.Clock = clock; f.ring != nil {
		f.ring.eachPacket(r, f.size, visit, fault)
		return
	}
	for offset := int64(0); offset < f.size && ctx.Err() == nil; {
		p, err := r.packetAt(offset, f.size, false)
		if err != nil {
			fault(err)
			offset = r.nextMagic(ctx, offset+1, f.size)
			continue
		}
		if offset += p.size; p.cut {
			// If other packets follow then the size is wrong, and the file is whole.
			offset = r.nextPacket(ctx, &p, f.size)
			fault(fmt.Errorf("the packet at byte %d runs past the end: the file is cut short or damaged", p.offset))
		}
		if !visit(r, &p) {
			return
		}
	}
}

// nextPacket ends a packet of a doubtful size where the next one starts.
func (r *reader) nextPacket(ctx context.Context, p *packet, end int64) int64 {
	next := r.nextMagic(ctx, p.offset+int64(r.Position+7)/8, end)
	p.size, p.content = next-p.offset, min(p.content, 8*uint64(next-p.offset))
	_, _ = r.show(p, 0) // A read that fails here fails again for the first record.
	return next
}

// nextMagic returns where a packet may start again after damage, or else end.
func (r *reader) nextMagic(ctx context.Context, offset, end int64) int64 {
	magics := [][]byte{binary.LittleEndian.AppendUint32(nil, record.PacketMagic), binary.BigEndian.AppendUint32(nil, record.PacketMagic)}
	for offset+4 <= end && ctx.Err() == nil {
		window, err := r.bytes(offset, 4)
		if len(window) < 64 {
			window, err = r.bytes(offset, 64<<10)
		}
		if err != nil || len(window) < 4 {
			break
		}
		for at := 0; at+4 <= len(window); at++ {
			if window[at] == magics[0][0] && slices.ContainsFunc(magics, func(m []byte) bool { return bytes.HasPrefix(window[at:], m) }) {
				return min(offset+int64(at), end)
			}
		}
		offset += int64(len(window)) - 3
	}
	return end
}
