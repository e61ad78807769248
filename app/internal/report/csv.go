package report

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/stream"
)

const csvHeader = "ts,stream,cpu,pid,comm,system,event,flags,info\n"

func (o Options) appendCSV(dst []byte, row *stream.Row) []byte {
	text := func(dst []byte, value string) []byte {
		return append(rewrite(append(dst, value...), len(dst), appendCell), ',')
	}
	dst = append(strconv.AppendInt(dst, int64(row.Time), 10), ',')
	dst = text(dst, row.Stream.Name)
	dst = append(strconv.AppendInt(dst, int64(row.CPU), 10), ',')
	dst = append(strconv.AppendInt(dst, int64(row.PID), 10), ',')
	dst = text(text(text(dst, row.Comm), row.Type.System), row.Type.Name)
	dst = append(rewrite(row.Type.Decoder.AppendFlags(dst, row.Payload), len(dst), appendCell), ',')
	return append(rewrite(o.appendInfo(dst, row), len(dst), appendCell), '\n')
}

// appendDressedCSV adds a cell of all that the plugins make of a row.
func (o Options) appendDressedCSV(dst []byte, row *stream.Row) []byte {
	dst = o.appendCSV(dst, row)
	dst[len(dst)-1] = ','
	dressed := o.Decor.Dress(row)
	return append(appendCell(dst, bytes.TrimSpace(dressed.AppendExtras([]byte(dressed.Text)))), '\n')
}

// appendCell quotes a text as RFC 4180 asks. One that a spreadsheet would take
// for a formula gets the apostrophe that marks a cell as text.
func appendCell(dst, text []byte) []byte {
	quoted := bytes.ContainsAny(text, "\",;\n\t")
	if quoted {
		dst = append(dst, '"')
	}
	if start := bytes.TrimLeft(text, " \t\n"); len(start) > 0 && strings.IndexByte("=+-@", start[0]) >= 0 {
		dst = append(dst, '\'')
	}
	for {
		before, after, found := bytes.Cut(text, []byte(`"`))
		if dst = appendPrintableLines(dst, before); !found {
			break
		}
		dst, text = append(dst, `""`...), after
	}
	if quoted {
		dst = append(dst, '"')
	}
	return dst
}
