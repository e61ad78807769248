package ctf

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/tracefin/tracefin/loader/internal/ctf/fragments"
	"github.com/tracefin/tracefin/loader/internal/ctf/schema"
	"github.com/tracefin/tracefin/loader/internal/ctf/tsdl"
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
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxMetadata+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, 0, err
	}
	switch {
	case len(data) == 0:
		return nil, 0, errors.New("it is empty")
	case len(data) > maxMetadata:
		return nil, 0, fmt.Errorf("it is over the limit of %d bytes", maxMetadata)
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
func unpackMetadata(data []byte) (text []byte, err error) {
	order := orderOf(data, metadataMagic)
	if order == nil {
		return data, nil
	}
	for offset := 0; offset < len(data); {
		packet, header := data[offset:], shortHeader
		if len(packet) < header || order.Uint32(packet) != metadataMagic {
			return text, fmt.Errorf("there is no packet at byte %d", offset)
		}
		if packet[majorAt] == 2 && len(packet) >= longHeader && order.Uint32(packet[longHeader-4:]) == 8*longHeader {
			header = longHeader
		}
		content, size := int(order.Uint32(packet[contentBitsAt:])/8), int(order.Uint32(packet[packetBitsAt:])/8)
		switch {
		case packet[schemesAt] != 0 || packet[schemesAt+1] != 0:
			return text, errors.New("it is compressed or encrypted")
		case content < header || size < content:
			return text, fmt.Errorf("the packet at byte %d has impossible sizes", offset)
		case content > len(packet):
			return append(text, packet[header:]...), fmt.Errorf("the packet at byte %d is cut short", offset)
		}
		text, offset = append(text, packet[header:content]...), offset+size
	}
	return text, nil
}
