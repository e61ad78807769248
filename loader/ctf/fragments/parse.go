// Package fragments parses the metadata of CTF 2, a sequence of JSON objects.
// It also takes the spellings of the specification's release candidates.
package fragments

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// Separator starts each fragment.
const Separator = 0x1e

// fragment has the properties of every type of fragment.
type fragment struct {
	Type, Name, UID string
	Version         int
	// ID is a string for a clock, and otherwise a number.
	ID          json.RawMessage
	UUID        []byte
	Extensions  map[string]map[string]json.RawMessage
	Environment map[string]json.RawMessage
	Frequency   uint64
	Offset      struct{ Seconds, Cycles int64 } `json:"offset-from-origin"`
	ClockID     string                          `json:"default-clock-class-id"`
	ClockName   string                          `json:"default-clock-class-name"`
	Stream      uint64                          `json:"data-stream-class-id"`

	Aliased       *fieldClass `json:"field-class"`
	PacketHeader  *fieldClass `json:"packet-header-field-class"`
	PacketContext *fieldClass `json:"packet-context-field-class"`
	EventHeader   *fieldClass `json:"event-record-header-field-class"`
	CommonContext *fieldClass `json:"event-record-common-context-field-class"`
	EventContext  *fieldClass `json:"specific-context-field-class"`
	Payload       *fieldClass `json:"payload-field-class"`
}

// parser keeps its first error.
type parser struct {
	trace   *schema.Trace
	aliases map[string]*schema.Class
	err     error
}

func (p *parser) failf(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

// Parse returns what the text declares. A fault costs its fragment, or all the rest
// if no class of data stream is known yet. The first is returned beside the others.
func Parse(text []byte) (trace *schema.Trace, fault error) {
	p := &parser{trace: &schema.Trace{Version: "2", Environment: map[string]string{}}, aliases: map[string]*schema.Class{}}
	if err := checkSize(text); err != nil {
		return p.trace, err
	}
	number := 0
	for piece := range bytes.SplitSeq(text, []byte{Separator}) {
		if piece = bytes.Trim(piece, " \t\r\n\x00"); len(piece) == 0 {
			continue
		}
		number++
		before := *p.trace
		var f fragment
		if p.err = json.Unmarshal(piece, &f); p.err == nil {
			p.declare(&f)
		}
		if number == 1 && f.Type != "preamble" {
			p.failf("it is not a preamble")
		}
		if p.err == nil {
			continue
		}
		if *p.trace = before; fault == nil {
			fault = fmt.Errorf("fragment %d: %w", number, p.err)
		}
		if len(before.Streams) == 0 {
			break
		}
	}
	if number == 0 {
		return p.trace, errors.New("it has no fragments")
	}
	return p.trace, fault
}

func (p *parser) declare(f *fragment) {
	t := p.trace
	switch f.Type {
	case "preamble":
		if t.UUID = hex.EncodeToString(f.UUID); f.Version != 2 {
			p.failf("CTF version %d is not known", f.Version)
		}
		// An extension may change how data is read, so a reader must know each one.
		for _, owner := range slices.Sorted(maps.Keys(f.Extensions)) {
			if len(f.Extensions[owner]) > 0 {
				p.failf("the trace needs an extension of %.40q", owner)
			}
		}
	case "field-class-alias":
		if class := p.required(f.Aliased); p.err == nil {
			p.aliases[f.Name] = class
		}
	case "trace-class":
		t.UUID, t.Header = cmp.Or(f.UID, t.UUID, hex.EncodeToString(f.UUID)), p.class(f.PacketHeader)
		for key, value := range f.Environment {
			t.Environment[key] = asText(value)
		}
	case "clock-class":
		id := cmp.Or(asText(f.ID), f.Name)
		t.Clocks = append(t.Clocks, schema.Clock{
			ID: id, Name: cmp.Or(f.Name, id), UUID: cmp.Or(f.UID, hex.EncodeToString(f.UUID)),
			Frequency: f.Frequency, Seconds: f.Offset.Seconds, Cycles: f.Offset.Cycles,
		})
	case "data-stream-class":
		t.Streams = append(t.Streams, schema.Stream{
			ID: p.integer(json.Number(f.ID)), Clock: cmp.Or(f.ClockID, f.ClockName),
			PacketContext: p.class(f.PacketContext), EventHeader: p.class(f.EventHeader), EventContext: p.class(f.CommonContext),
		})
	case "event-record-class":
		t.Events = append(t.Events, schema.Event{
			ID: p.integer(json.Number(f.ID)), Stream: f.Stream, Name: f.Name, Context: p.class(f.EventContext), Payload: p.class(f.Payload),
		})
	default:
		p.failf("the fragment type %.40q is not known", f.Type)
	}
}

// asText returns a string's contents, or any other value as it is written.
func asText(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
