package tempfile

import (
	"bytes"
	"cmp"
)

// Spool is a [File] that stays in memory while it is small, so that a small trace
// opens where no folder can be written to. The zero Spool is ready to use.
type Spool struct {
	// InMemory is the most that is held without a file. Zero means 8 MiB.
	InMemory int

	memory []byte
	file   *File
}

// Write appends to the spool.
func (s *Spool) Write(data []byte) (int, error) {
	const usual = 8 << 20
	if s.file == nil {
		if len(data) <= cmp.Or(s.InMemory, usual)-len(s.memory) {
			s.memory = append(s.memory, data...)
			return len(data), nil
		}
		file, err := New()
		if err != nil {
			return 0, err
		}
		if _, err := file.Write(s.memory); err != nil {
			_ = file.Close() // The memory still has it all.
			return 0, err
		}
		s.file, s.memory = file, nil
	}
	return s.file.Write(data)
}

// Size returns how much has been written.
func (s *Spool) Size() int64 {
	if s.file != nil {
		return s.file.Size()
	}
	return int64(len(s.memory))
}

// ReadAt implements [io.ReaderAt]. It must not be called during a Write.
func (s *Spool) ReadAt(into []byte, offset int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(into, offset)
	}
	return bytes.NewReader(s.memory).ReadAt(into, offset)
}

// Close frees the file's space.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
