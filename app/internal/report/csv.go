package report

import (
	"bytes"
	"strconv"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/stream"
)

const csvHeader = "ts,stream,cpu,pid,comm,system,event,flags,info\n"

func (o Options) appendCSV(dst []byte, row *stream.Row) []byte {
	text := func(dst []byte, value string) []byte {
		return append(escape.From(append(dst, value...), len(dst), escape.CSV), ',')
	}
	dst = append(strconv.AppendInt(dst, int64(row.Time), 10), ',')
	dst = text(dst, row.Stream.Name)
	dst = append(strconv.AppendInt(dst, int64(row.CPU), 10), ',')
	dst = append(strconv.AppendInt(dst, int64(row.PID), 10), ',')
	dst = text(text(text(dst, row.Comm), row.Type.System), row.Type.Name)
	dst = append(escape.From(row.Type.Decoder.AppendFlags(dst, row.Payload), len(dst), escape.CSV), ',')
	return append(escape.From(o.appendInfo(dst, row), len(dst), escape.CSV), '\n')
}

// appendDecoratedCSV adds a cell of all that the plugins make of a row.
func (o Options) appendDecoratedCSV(dst []byte, row *stream.Row) []byte {
	dst = o.appendCSV(dst, row)
	dst[len(dst)-1] = ','
	decorated := o.Decor.Decorate(row)
	return append(escape.CSV(dst, bytes.TrimSpace(decorated.AppendExtras([]byte(decorated.Text)))), '\n')
}
