package textevent

import (
	"bytes"
	"cmp"
	"math"
	"net/netip"
	"strconv"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/model"
)

// shape is the binary field's type, which a conversion need not have: "%d" prints an
// unsigned number as negative. The zero shape leaves a number as it is spelled.
type shape struct {
	kind model.Kind
	size uint8
}

var shapeNames = map[string]shape{
	"i8": {model.KindInt, 1}, "i16": {model.KindInt, 2}, "i32": {model.KindInt, 4}, "i64": {model.KindInt, 8},
	"u8": {model.KindUint, 1}, "u16": {model.KindUint, 2}, "u32": {model.KindUint, 4}, "u64": {model.KindUint, 8},
	"address": {model.KindAddress, 8},
}

func (s shape) of(v model.Value) model.Value {
	if s.size == 0 || v.Kind() == model.KindNone || v.Kind() == model.KindText {
		return v
	}
	switch n := (ctype.Type{Size: int(s.size), Signed: s.kind == model.KindInt}).Wrap(v.Uint()); s.kind {
	case model.KindInt:
		return model.IntValue(int64(n))
	case model.KindAddress:
		return model.AddressValue(n)
	default:
		return model.UintValue(n)
	}
}

// value returns a number that is out of range as its text.
func (k kind) value(text []byte) model.Value {
	switch k {
	case word, integer:
		return guess(text)
	case label, character:
		// The kernel prints what it has no name for in hexadecimal, and that may be only a part of the field.
		if text = bytes.Trim(text, " "); len(text) == 0 || hasBase(text) {
			return model.Value{}
		}
	case ipAddress:
		if address, err := netip.ParseAddr(string(text)); err == nil {
			return model.ArrayValue(address.AsSlice(), model.Element{Kind: model.KindUint, Size: 1})
		}
	case orFailure:
		if n := guess(text); n.Kind() != model.KindText {
			return model.UintValue(cmp.Or(n.Uint(), math.MaxUint64))
		}
	case status:
		if n := guess(text); n.Kind() != model.KindText {
			return errorOrResult(n.Uint())
		}
	case symbol:
		if address, ok := addressOfSymbol(text); ok {
			return model.AddressValue(address)
		}
	case unsigned:
		return parsed(text, text, 10, model.UintValue)
	case seconds:
		return parsed(text, bytes.Replace(text, []byte("."), nil, 1), 10, model.UintValue)
	case octal:
		return parsed(text, text, 8, model.UintValue)
	case hexadecimal:
		return parsed(text, withoutBase(text), 16, model.UintValue)
	case result:
		return parsed(text, withoutBase(text), 16, errorOrResult)
	case pointer:
		return pointerValue(text)
	case device:
		return deviceValue(text)
	case arguments, parameters:
		return k.list(text)
	}
	return model.TextValue(text)
}

func parsed(text, digits []byte, base int, as func(uint64) model.Value) model.Value {
	if n, err := strconv.ParseUint(string(digits), base, 64); err == nil {
		return as(n)
	}
	return model.TextValue(text)
}

func errorOrResult(n uint64) model.Value {
	const maxErrno = 4095
	if n>>32 == 0 && n >= 1<<32-maxErrno { // An error on a 32-bit kernel.
		return model.IntValue(int64(int32(n)))
	}
	return model.IntValue(int64(n))
}

// pointerValue gives no value for a pointer that the kernel has hidden.
func pointerValue(text []byte) model.Value {
	switch {
	case string(text) == "(nil)", string(text) == "(null)":
		return model.AddressValue(0)
	case bytes.HasPrefix(text, []byte("(")):
		return model.Value{}
	}
	return parsed(text, withoutBase(text), 16, model.AddressValue)
}

func deviceValue(text []byte) model.Value {
	const minorBits = 20
	sign := span(text, 0, isDigit)
	if sign == len(text) {
		return unsigned.value(text)
	}
	return model.UintValue(unsigned.value(text[:sign]).Uint()<<minorBits | unsigned.value(text[sign+1:]).Uint())
}

// addressOfSymbol finds an address that stands beside a symbol's name, or for it.
func addressOfSymbol(text []byte) (address uint64, ok bool) {
	if open := bytes.LastIndexAny(text, "<("); open >= 0 && open < len(text)-1 {
		text = text[open+1 : len(text)-1]
	} else if !isAddress(text) {
		return 0, false
	}
	address, err := strconv.ParseUint(string(withoutBase(text)), 16, 64)
	return address, err == nil
}

// isAddress tells what stands for a symbol that has no name from a name such as "add".
func isAddress(text []byte) bool {
	return hasBase(text) && hexLength(text) == len(text) || len(text) >= len("ffffffff") && span(text, 0, isHex) == len(text)
}

// list reads a system call's "1, 7f00", or a function's "(p=0x7f00, n=-1)".
func (k kind) list(text []byte) model.Value {
	var numbers []byte
	for item := range bytes.SplitSeq(bytes.Trim(text, "()"), []byte(", ")) {
		value := hexadecimal.value(item)
		if k == parameters {
			item = item[bytes.IndexByte(item, '=')+1:]
			value = guess(item[:integer.measure(item)])
		}
		if value.Kind() != model.KindText {
			numbers = order.AppendUint64(numbers, value.Uint())
		}
	}
	return model.ArrayValue(numbers, model.Element{Kind: model.KindUint, Size: 8})
}

// guess returns a number for a text that looks like one.
func guess(text []byte) model.Value {
	if hasBase(text) {
		return parsed(text, text[2:], 16, model.AddressValue)
	}
	if !isDecimal(text) {
		return model.TextValue(text)
	}
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return model.IntValue(n)
	}
	return parsed(text, text, 10, model.UintValue)
}
