package query

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"unsafe"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// Text returns a text as a value, with no copy.
func Text(text string) model.Value {
	// A value's bytes are never changed.
	return model.TextValue(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// Keep returns a value that stays valid after its row has gone.
func Keep(v model.Value) model.Value {
	if v.Kind() == model.KindText {
		return model.TextValue(bytes.Clone(v.Bytes()))
	}
	return v
}

// Compare orders values as SQL does: those that are not known, then numbers, then texts.
func Compare(a, b model.Value) int {
	switch x, y := a.Kind(), b.Kind(); {
	case x == model.KindInt && y == model.KindInt:
		return cmp.Compare(a.Int(), b.Int())
	case x == model.KindText && y == model.KindText:
		return bytes.Compare(a.Bytes(), b.Bytes())
	case rank(a) != rank(b) || x == model.KindNone:
		return cmp.Compare(rank(a), rank(b))
	case x != model.KindFloat && y != model.KindFloat:
		return cmp.Or(cmp.Compare(sign(a), sign(b)), cmp.Compare(a.Uint(), b.Uint()))
	case a.Float() != b.Float() || x == y:
		return cmp.Compare(a.Float(), b.Float())
	default:
		return exactly(a).Cmp(exactly(b))
	}
}

func rank(v model.Value) int {
	switch v.Kind() {
	case model.KindNone:
		return 0
	case model.KindText:
		return 2
	default:
		return 1
	}
}

// sign is -1 for a whole number below zero, and otherwise 0.
func sign(v model.Value) int64 {
	if v.Kind() == model.KindInt {
		return v.Int() >> 63
	}
	return 0
}

func exactly(v model.Value) *big.Float {
	switch v.Kind() {
	case model.KindFloat:
		return big.NewFloat(v.Float())
	case model.KindInt:
		return new(big.Float).SetInt64(v.Int())
	default:
		return new(big.Float).SetUint64(v.Uint())
	}
}

// numberOfCell returns the value of a cell that is not text.
func numberOfCell(kind table.Type, cell int64) model.Value {
	switch {
	case cell == table.Null:
		return model.Value{}
	case kind != table.Float:
		return model.IntValue(cell)
	default:
		return floatOrNone(table.FloatOf(cell))
	}
}

// floatOrNone takes NaN for not known, as SQL does.
func floatOrNone(f float64) model.Value {
	if math.IsNaN(f) {
		return model.Value{}
	}
	return model.FloatValue(f)
}

// interner gives texts their cells, on one goroutine. Most texts are a few strings
// that come again and again, and are found by their addresses.
type interner struct {
	texts  *table.Texts
	recent [1024]struct {
		text string
		id   table.TextID
	}
}

func (in *interner) cell(text string) int64 {
	address := uint64(uintptr(unsafe.Pointer(unsafe.StringData(text))))
	entry := &in.recent[address*0x9e3779b97f4a7c15>>54]
	if entry.text != text {
		entry.text, entry.id = text, in.texts.Intern(text)
	}
	return int64(entry.id)
}
