package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/tracefin/tracefin/internal/regularfile"
)

// Limits on what is read. A table beyond them is treated as absent.
const (
	maxSectionBytes = 512 << 20
	maxTotalBytes   = 2 << 30
	maxNoteBytes    = 64 << 10
	// maxLinkedBytes bounds a debug file that only its checksum identifies.
	maxLinkedBytes = 4 << 30
)

// object is the headers of an ELF file.
type object struct {
	path    string
	info    fs.FileInfo
	kind    elf.Type
	machine elf.Machine
	// segments are those that are loaded.
	segments []elf.ProgHeader
	buildID  string
	// link names the file that holds its debugging information, and linkSum is that file's CRC.
	link    string
	linkSum uint32

	// hasCode is false for a separate debug file.
	hasCode, hasSymbols, hasDWARF bool
}

// withELF does nothing if the path is no regular ELF file. The standard library's
// parsers may panic on a malformed one, which ends the reading.
func withELF(path string, read func(*elf.File, fs.FileInfo)) {
	file, size, err := regularfile.Open(path)
	if err != nil {
		return
	}
	defer func() { _, _ = recover(), file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return
	}
	if parsed, err := elf.NewFile(io.NewSectionReader(file, 0, size)); err == nil {
		read(parsed, info)
	}
}

// openObject returns nil if the path is no ELF file.
func openObject(path string) (o *object) {
	withELF(path, func(f *elf.File, info fs.FileInfo) {
		o = &object{path: path, info: info, kind: f.Type, machine: f.Machine, buildID: buildIDOf(f), hasCode: len(f.Sections) == 0}
		for _, p := range f.Progs {
			if p.Type == elf.PT_LOAD {
				o.segments = append(o.segments, p.ProgHeader)
			}
		}
		o.hasCode = o.hasCode || slices.ContainsFunc(f.Sections, func(s *elf.Section) bool { return isCode(s) && s.Type == elf.SHT_PROGBITS })
		o.hasSymbols, o.hasDWARF = f.SectionByType(elf.SHT_SYMTAB) != nil, debugSection(f, "info") != nil
		if s := f.Section(".gnu_debuglink"); s != nil {
			data, _ := io.ReadAll(io.LimitReader(s.Open(), maxNoteBytes))
			if name, _, _ := bytes.Cut(data, []byte{0}); len(data) >= len(name)+5 {
				o.link, o.linkSum = string(name), f.ByteOrder.Uint32(data[len(data)-4:])
			}
		}
	})
	return o
}

func isCode(s *elf.Section) bool { return s.Flags&elf.SHF_EXECINSTR != 0 && s.Size > 0 }

// read does nothing if o is nil, or if the file has changed since its headers were checked.
func (o *object) read(read func(*elf.File)) {
	if o == nil {
		return
	}
	withELF(o.path, func(f *elf.File, now fs.FileInfo) {
		if os.SameFile(now, o.info) && now.Size() == o.info.Size() && now.ModTime().Equal(o.info.ModTime()) {
			read(f)
		}
	})
}

func buildIDOf(f *elf.File) string {
	var notes []io.Reader
	for _, s := range f.Sections {
		if s.Type == elf.SHT_NOTE {
			notes = append(notes, s.Open())
		}
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_NOTE {
			notes = append(notes, p.Open())
		}
	}
	const headerSize, buildIDType, maxNotes = 12, 3, 64
	for _, r := range notes[:min(len(notes), maxNotes)] {
		data, _ := io.ReadAll(io.LimitReader(r, maxNoteBytes))
		for len(data) >= headerSize {
			nameSize, size := uint64(f.ByteOrder.Uint32(data)), uint64(f.ByteOrder.Uint32(data[4:]))
			start := headerSize + (nameSize+3)&^3
			if start+size > uint64(len(data)) {
				break
			}
			if f.ByteOrder.Uint32(data[8:]) == buildIDType && string(data[headerSize:][:nameSize]) == "GNU\x00" {
				return hex.EncodeToString(data[start:][:size])
			}
			data = data[min(start+(size+3)&^3, uint64(len(data))):]
		}
	}
	return ""
}

// hasBuildID allows for perf, which keeps the first 20 bytes.
func (o *object) hasBuildID(id string) bool {
	const perfDigits = 40
	return o != nil && id != "" && (o.buildID == id || len(id) == perfDigits && len(o.buildID) > perfDigits && o.buildID[:perfDigits] == id)
}

func (o *object) hasChecksum(want uint32) bool {
	file, size, err := regularfile.Open(o.path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // It was only read.
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, io.LimitReader(file, min(size, maxLinkedBytes)))
	return err == nil && sum.Sum32() == want
}

func debugSection(f *elf.File, name string) *elf.Section {
	for _, prefix := range []string{".debug_", ".zdebug_"} {
		if s := f.Section(prefix + name); s != nil && s.Type != elf.SHT_NOBITS {
			return s
		}
	}
	return nil
}

// reserve reports whether a table of some size may be read.
func (l *library) reserve(size uint64) bool {
	if size > maxSectionBytes {
		return false
	}
	if l.room.Add(-int64(size)) < 0 {
		l.room.Add(int64(size))
		return false
	}
	return true
}

// contents returns nothing for a section that is nil, damaged or over the limits.
func (l *library) contents(s *elf.Section) []byte {
	if s == nil || s.Type == elf.SHT_NOBITS {
		return nil
	}
	// Opening a section that is compressed in the old way sets its size.
	if s.Open(); !l.reserve(s.Size) {
		return nil
	}
	data, err := s.Data()
	if err != nil {
		return nil
	}
	return data
}

// readText returns nothing for a file that is absent, special or over the limits.
func (l *library) readText(path string) string {
	file, size, err := regularfile.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }() // It was only read.
	if !l.reserve(uint64(size)) {
		return ""
	}
	text, _ := io.ReadAll(io.LimitReader(file, size))
	return string(text)
}
