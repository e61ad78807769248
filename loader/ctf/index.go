package ctf

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tracefin/tracefin/internal/regularfile"
)

// LTTng keeps a list of each data file's packets. It is not needed to read them,
// but it alone tells of a file that is missing, or cut between two packets.
const (
	indexMagic = 0xC1F1DCC1
	// The header ends with the size of an entry, which starts with the packet's
	// offset in bytes and its size in bits. All are big-endian.
	indexHeader, indexEntry = 16, 16
)

// promisedSizes returns, by name, how long a folder's indexes say its files are.
func promisedSizes(folder string) map[string]int64 {
	sizes, indexes := map[string]int64{}, filepath.Join(folder, "index")
	if info, err := os.Stat(indexes); err != nil || !info.IsDir() {
		return sizes
	}
	entries, _ := os.ReadDir(indexes) // A trace is whole without them.
	for _, entry := range entries {
		if name, isIndex := strings.CutSuffix(entry.Name(), ".idx"); isIndex && entry.Type().IsRegular() {
			if size := promisedSize(filepath.Join(indexes, entry.Name())); size > 0 {
				sizes[name] = size
			}
		}
	}
	return sizes
}

// promisedSize returns the end of an index's last packet, or 0 if it is in doubt.
func promisedSize(path string) int64 {
	file, size, err := regularfile.Open(path)
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }() // It was only read.
	order, header, last := binary.BigEndian, make([]byte, indexHeader), make([]byte, indexEntry)
	if _, err := file.ReadAt(header, 0); err != nil || order.Uint32(header) != indexMagic {
		return 0
	}
	entrySize := int64(order.Uint32(header[indexHeader-4:]))
	if entrySize < indexEntry || size < indexHeader+entrySize || (size-indexHeader)%entrySize != 0 {
		return 0
	}
	if _, err := file.ReadAt(last, size-entrySize); err != nil {
		return 0
	}
	return int64(order.Uint64(last) + order.Uint64(last[8:])/8)
}

func (f *dataFile) shortfall() error {
	if f.size >= f.promised {
		return nil
	}
	return fmt.Errorf("it is cut short at byte %d, and its index lists %d bytes of packets", f.size, f.promised)
}
