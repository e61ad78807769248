// Package report formats rows and totals for the command line. Whatever a
// trace holds stays text: it cannot drive a terminal, break a line of JSON or
// run in a spreadsheet.
package report

import (
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

// Options says how to print rows.
type Options struct {
	// Format is "text", "jsonl" or "csv".
	Format string
	// Nanoseconds prints nine decimals in text, not six.
	Nanoseconds bool
	// Raw prints an event's fields in place of its text.
	Raw bool
	// Decor is how plugins change the text form, and what they add to the others.
	Decor *engine.Decor
}

// Check reports an unknown format.
func (o Options) Check() error {
	_, _, err := o.Formatter(nil)
	return err
}

// Formatter returns what comes before the rows of some streams, and what
// formats each row.
func (o Options) Formatter(streams []*stream.Stream) (header string, format stream.Formatter, err error) {
	switch o.Format {
	case "text":
		return "", newTextFormat(o, streams).appendRow, nil
	case "jsonl":
		return "", o.appendJSON, nil
	case "csv":
		if o.Decor != nil {
			return strings.TrimSuffix(csvHeader, "\n") + ",notes\n", o.appendDecoratedCSV, nil
		}
		return csvHeader, o.appendCSV, nil
	default:
		return "", nil, fmt.Errorf("--format %q is not text, jsonl or csv", o.Format)
	}
}

func (o Options) appendInfo(dst []byte, row *stream.Row) []byte {
	if o.Raw {
		return model.AppendRawFields(dst, row.Type.Decoder, row.Payload)
	}
	return row.Type.Decoder.AppendText(dst, row.Payload)
}
