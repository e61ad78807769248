package query

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/rivo/uniseg"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// Format says how values read for people.
type Format struct {
	Unit model.Unit
}

// Text returns a value as printable text.
func (f Format) Text(column Column, v model.Value) string { return string(f.append(nil, column, v)) }

func (f Format) append(dst []byte, column Column, v model.Value) []byte {
	const exact = 1 << 62
	switch kind := v.Kind(); {
	case kind == model.KindNone:
		return append(dst, '-')
	case kind == model.KindText:
		return model.AppendPrintable(dst, v.Bytes())
	case (column.Type == table.Time || column.Type == table.Duration) && math.Abs(v.Float()) < exact:
		t := model.Time(v.Int())
		if kind == model.KindFloat {
			t = model.Time(math.Round(v.Float()))
		}
		if column.Type == table.Time {
			return append(dst, f.Unit.Format(t)...)
		}
		return append(dst, f.Unit.FormatDuration(t)...)
	case kind == model.KindFloat && column.Rounded && math.Abs(v.Float()) >= 1 && math.Abs(v.Float()) < 1e15:
		return bytes.TrimSuffix(bytes.TrimRight(strconv.AppendFloat(dst, v.Float(), 'f', 3, 64), "0"), []byte("."))
	case kind == model.KindFloat && column.Rounded:
		return strconv.AppendFloat(dst, v.Float(), 'g', 6, 64)
	default:
		if word := column.words.of(v); word != "" && word != v.String() {
			return append(v.Append(append(model.AppendPrintable(dst, []byte(word)), " ("...)), ')')
		}
		return v.Append(dst)
	}
}

// Layout is the name of a way to print rows.
type Layout string

// The layouts. In all but the first, times and lengths are plain numbers.
const (
	Aligned   Layout = "text"
	JSONLines Layout = "jsonl"
	CSV       Layout = "csv"
)

// Valid reports whether it is one of the layouts.
func (l Layout) Valid() bool { return l == Aligned || l == JSONLines || l == CSV }

// Printer writes rows as they come, in bounded memory.
type Printer struct {
	to      io.Writer
	layout  Layout
	format  Format
	columns []Column
	// keys holds what goes before each value in JSON.
	keys [][]byte
	out  []byte
	err  error

	// held is the first rows of aligned text, which set the widths. It is nil once they are written.
	held      [][]string
	heldBytes int
	widths    []int
	toRight   []bool
}

const (
	flushBytes   = 64 << 10
	maxHeldRows  = 1000
	maxHeldBytes = 1 << 20
	// maxWidth keeps one long text from pushing all other rows apart.
	maxWidth = 60
)

// NewPrinter returns one that has written nothing. Call [Printer.Close] after the last row.
func NewPrinter(to io.Writer, layout Layout, format Format, columns []Column) *Printer {
	p := &Printer{to: to, layout: layout, format: format, columns: columns}
	switch layout {
	case JSONLines:
		for i, c := range columns {
			p.keys = append(p.keys, append(escape.JSON([]byte{"{,"[min(i, 1)]}, c.Name), ':'))
		}
	case CSV:
		p.Print(func(i int) model.Value { return Text(columns[i].Name) })
	default:
		p.held, p.widths, p.toRight = [][]string{}, make([]int, len(columns)), make([]bool, len(columns))
		p.Print(func(i int) model.Value { return Text(columns[i].Name) })
	}
	return p
}

// AlignRight sets the columns from one on as it does those of numbers.
func (p *Printer) AlignRight(first int) {
	for i := first; i < len(p.toRight); i++ {
		p.toRight[i] = true
	}
}

// Print takes a row, and reports false once writing has failed.
func (p *Printer) Print(value func(column int) model.Value) bool {
	switch {
	case p.layout == JSONLines:
		for i, key := range p.keys {
			p.out = appendJSON(append(p.out, key...), value(i))
		}
		p.out = append(p.out, "}\n"...)
	case p.layout == CSV:
		for i := range p.columns {
			p.out = append(appendCSV(p.out, value(i)), ',')
		}
		p.out[len(p.out)-1] = '\n'
	case p.held != nil:
		p.hold(value)
	default:
		p.appendAligned(func(dst []byte, i int) []byte { return p.format.append(dst, p.columns[i], value(i)) })
	}
	if len(p.out) >= flushBytes {
		p.flush()
	}
	return p.err == nil
}

// PrintAll takes all the rows of a result.
func (p *Printer) PrintAll(result Result) {
	for row := 0; row < result.Len() && p.Print(func(column int) model.Value { return result.Value(row, column) }); {
		row++
	}
}

// Close writes what is left, and returns the first error.
func (p *Printer) Close() error {
	p.release()
	p.flush()
	return p.err
}

func (p *Printer) flush() {
	if p.err == nil && len(p.out) > 0 {
		_, p.err = p.to.Write(p.out)
	}
	p.out = p.out[:0]
}

func (p *Printer) hold(value func(column int) model.Value) {
	cells := make([]string, len(p.columns))
	for i, c := range p.columns {
		v := value(i)
		cells[i], p.toRight[i] = p.format.Text(c, v), p.toRight[i] || rank(v) == 1
		p.widths[i], p.heldBytes = max(p.widths[i], min(uniseg.StringWidth(cells[i]), maxWidth)), p.heldBytes+len(cells[i])
	}
	if p.held = append(p.held, cells); len(p.held) > maxHeldRows || p.heldBytes > maxHeldBytes {
		p.release()
	}
}

func (p *Printer) release() {
	for _, cells := range p.held {
		p.appendAligned(func(dst []byte, i int) []byte { return append(dst, cells[i]...) })
	}
	p.held = nil
}

var spaces = bytes.Repeat([]byte(" "), maxWidth)

func (p *Printer) appendAligned(appendCell func(dst []byte, column int) []byte) {
	end := len(p.out)
	for i := range p.columns {
		start := len(p.out)
		p.out = appendCell(p.out, i)
		width := len(p.out) - start
		if !escape.IsPlain(p.out[start:]) {
			width = uniseg.StringWidth(string(p.out[start:]))
		}
		p.widths[i] = max(p.widths[i], min(width, maxWidth))
		padding := spaces[:max(p.widths[i]-width, 0)]
		if p.toRight[i] {
			p.out, padding = slices.Insert(p.out, start, padding...), nil
		}
		if width > 0 {
			end = len(p.out)
		}
		p.out = append(append(p.out, padding...), "  "...)
	}
	p.out = append(p.out[:end], '\n')
}

func appendJSON(dst []byte, v model.Value) []byte {
	switch kind := v.Kind(); {
	case kind == model.KindNone:
		return append(dst, "null"...)
	case kind == model.KindText:
		return escape.JSON(dst, v.Bytes())
	case kind == model.KindFloat && !v.IsFinite():
		return append(v.Append(append(dst, '"')), '"')
	default:
		return appendNumber(dst, v)
	}
}

func appendCSV(dst []byte, v model.Value) []byte {
	switch v.Kind() {
	case model.KindNone:
		return dst
	case model.KindText:
		return escape.CSV(dst, v.Bytes())
	default:
		return appendNumber(dst, v)
	}
}

func appendNumber(dst []byte, v model.Value) []byte {
	if v.Kind() == model.KindAddress {
		return strconv.AppendUint(dst, v.Uint(), 10)
	}
	return v.Append(dst)
}
