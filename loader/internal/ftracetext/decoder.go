package ftracetext

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// A payload is the flags, a tab, and the text.
const flagsEnd = "\t"

func encodePayload(flags, text string) []byte { return []byte(flags + flagsEnd + text) }

func splitPayload(payload []byte) (flags, text []byte) {
	flags, text, _ = bytes.Cut(payload, []byte(flagsEnd))
	return flags, text
}

// textDecoder finds an event's fields in its text, by a pattern's named groups.
type textDecoder struct {
	pattern *regexp.Regexp
	fields  []model.Field
}

// newTextDecoder takes nil for an event that has no fields.
func newTextDecoder(pattern *regexp.Regexp) *textDecoder {
	d := &textDecoder{pattern: pattern}
	if pattern != nil {
		for _, name := range pattern.SubexpNames()[1:] {
			d.fields = append(d.fields, model.Field{Name: name, Type: "text"})
		}
	}
	return d
}

func (d *textDecoder) Fields() []model.Field { return d.fields }

func (d *textDecoder) Value(payload []byte, field int) model.Value {
	if field < 0 || field >= len(d.fields) {
		return model.Value{}
	}
	_, text := splitPayload(payload)
	match := d.pattern.FindSubmatch(text)
	if match == nil || match[field+1] == nil {
		return model.Value{}
	}
	value := match[field+1]
	// A task may well be called "42".
	if strings.HasSuffix(d.fields[field].Name, "comm") {
		return model.TextValue(value)
	}
	if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
		return model.IntValue(n)
	}
	if digits, hexadecimal := bytes.CutPrefix(value, []byte("0x")); hexadecimal {
		if n, err := strconv.ParseUint(string(digits), 16, 64); err == nil {
			return model.AddressValue(n)
		}
	}
	return model.TextValue(value)
}

func (d *textDecoder) AppendText(dst, payload []byte) []byte {
	_, text := splitPayload(payload)
	return append(dst, text...)
}

func (d *textDecoder) AppendFlags(dst, payload []byte) []byte {
	flags, _ := splitPayload(payload)
	return append(dst, flags...)
}
