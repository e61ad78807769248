package ctf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/tracefin/tracefin/loader/ctf/fragments"
	"github.com/tracefin/tracefin/loader/ctf/schema"
	"github.com/tracefin/tracefin/loader/ctf/tsdl"
)

const (
	maxMetadata   = 64 << 20
	metadataMagic = 0x75D11D57
)

// The header of a packet of metadata.
const (
	contentBitsAt = 24
	packetBitsAt  = 28
	schemesAt     = 32
	majorAt       = 35
	shortHeader   = 37
	// CTF 2 ends its header with the header's own size in bits.
	longHeader = 44
)

var metadataStart = regexp.MustCompile(`^\s*(/\* CTF 1|\x1e\s*\{|typealias\s|trace\s*\{)`)

func isMetadata(start []byte) bool {
	return orderOf(start, metadataMagic) != nil || metadataStart.Match(start)
}

// readMetadata may return what came before a fault beside its error.
func readMetadata(path string) (trace *schema.Trace, size int, err error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, 0, err
	case info.Size() == 0:
		return nil, 0, errors.New("it is empty")
	case info.Size() > maxMetadata:
		return nil, 0, fmt.Errorf("it is over the limit of %d MiB", maxMetadata>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, 0, err
	}
	text, unpackErr := unpackMetadata(data)
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte{fragments.Separator}) {
		trace, err = fragments.Parse(text)
	} else {
		trace, err = tsdl.Parse(string(text))
	}
	if unpackErr != nil {
		err = unpackErr
	}
	return trace, len(text), err
}

// unpackMetadata joins the contents of packets, and leaves plain text as it is.
// It passes over a bad packet, and returns the first fault.
func unpackMetadata(data []byte) (text []byte, fault error) {
	order := orderOf(data, metadataMagic)
	if order == nil {
		return data, nil
	}
	for offset := 0; offset < len(data); {
		content, size, err := metadataPacket(data[offset:], order)
		if text = append(text, content...); err == nil {
			offset += size
			continue
		}
		if fault == nil {
			fault = fmt.Errorf("the packet at byte %d %w", offset, err)
		}
		next := bytes.Index(data[offset+1:], data[:4])
		if next < 0 {
			break
		}
		// Neither language has this sign, so no declaration is made of the two sides.
		text, offset = append(text, "\n@\n"...), offset+1+next
	}
	return text, fault
}

// metadataPacket returns the content of a packet, or of a last one what there is of it.
func metadataPacket(packet []byte, order binary.ByteOrder) (content []byte, size int, err error) {
	header := shortHeader
	if len(packet) < header {
		return nil, 0, errCutShort
	}
	if packet[majorAt] == 2 && len(packet) >= longHeader && order.Uint32(packet[longHeader-4:]) == 8*longHeader {
		header = longHeader
	}
	end, size := int(order.Uint32(packet[contentBitsAt:])/8), int(order.Uint32(packet[packetBitsAt:])/8)
	switch {
	case order.Uint32(packet) != metadataMagic:
		return nil, 0, errors.New("has no magic number")
	case packet[schemesAt] != 0 || packet[schemesAt+1] != 0:
		return nil, 0, errors.New("is compressed or encrypted")
	case end < header || size < end, bytes.Contains(packet[header:min(size, len(packet))], packet[:8]):
		return nil, 0, errors.New("has impossible sizes")
	case end > len(packet):
		return packet[header:], 0, errCutShort
	}
	return packet[header:end], size, nil
}

var errCutShort = errors.New("is cut short")
