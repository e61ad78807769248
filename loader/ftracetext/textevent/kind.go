package textevent

import (
	"bytes"
	"encoding/binary"
	"strconv"

	"github.com/tracefin/tracefin/model"
)

// kind says how a part of a text is spelled, and what value it has.
type kind uint8

const (
	literal kind = iota + 1
	blanks
	remainder
	taskName
	phrase
	// word has no blanks, and is a number if it looks like one.
	word
	// symbol is a function's name or address, with any offset and module.
	symbol
	signed
	unsigned
	hexadecimal
	address
	// result is what a system call returned, in hexadecimal, and status in decimal.
	result
	status
	// seconds has nine decimals, and counts nanoseconds.
	seconds
	// arguments is hexadecimal numbers with commas between them.
	arguments
	// choice is a word that the binary event holds as a number.
	choice
)

var kindNames = map[string]kind{
	"rest": remainder, "task": taskName, "phrase": phrase, "word": word, "symbol": symbol, "int": signed, "uint": unsigned,
	"hex": hexadecimal, "address": address, "result": result, "status": status, "seconds": seconds, "arguments": arguments, "choice": choice,
}

// These bound the work that one text can cause.
const (
	maxTaskName = 32
	maxPhrase   = 4096
	maxWord     = 512
)

// choices holds an interrupt handler's results and timerlat's contexts.
var choices = map[string]int64{"unhandled": 0, "handled": 1, "irq": 0, "thread": 1, "user-ret": 2}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }
func isDigit(c byte) bool { return c-'0' < 10 }
func isHex(c byte) bool   { return isDigit(c) || (c|0x20)-'a' < 6 }
func isName(c byte) bool  { return isDigit(c) || (c|0x20)-'a' < 26 || c == '_' }

func isSymbol(c byte) bool { return isName(c) || c == '.' || c == '+' || c == '/' || c == '$' }

// span returns where a run of some bytes ends.
func span(text []byte, from int, in func(byte) bool) int {
	for from < len(text) && in(text[from]) {
		from++
	}
	return from
}

// measure returns the length of the value that a text starts with, or 0.
func (k kind) measure(text []byte) int {
	switch text = text[:min(len(text), maxWord)]; k {
	case signed, unsigned, status:
		if k != unsigned && len(text) > 1 && text[0] == '-' && isDigit(text[1]) {
			return span(text, 1, isDigit)
		}
		return span(text, 0, isDigit)
	case hexadecimal, address, result:
		return span(text, len(text)-len(withoutBase(text)), isHex)
	case seconds:
		return span(text, 0, func(c byte) bool { return isDigit(c) || c == '.' })
	case arguments:
		return span(text, 0, func(c byte) bool { return isHex(c) || c == ',' || c == ' ' })
	case symbol:
		end := span(text, 0, isSymbol)
		if end > 0 && bytes.HasPrefix(text[end:], []byte(" [")) {
			if module := span(text, end+2, isName); module < len(text) && text[module] == ']' {
				return module + 1
			}
		}
		return end
	default:
		return span(text, 0, func(c byte) bool { return !isBlank(c) })
	}
}

func withoutBase(number []byte) []byte { return bytes.TrimPrefix(number, []byte("0x")) }

func (k kind) isText() bool { return k >= remainder && k <= symbol }

// value returns a number that is out of range as its text.
func (k kind) value(text []byte) model.Value {
	switch k {
	case word, signed:
		return guess(text)
	case status:
		if n := guess(text); n.Kind() != model.KindText {
			return k.number(n.Uint())
		}
	case symbol:
		if bytes.HasPrefix(text, []byte("0x")) {
			return guess(text)
		}
	case unsigned, seconds:
		if k == seconds {
			text = bytes.Replace(text, []byte("."), nil, 1)
		}
		if n, err := strconv.ParseUint(string(text), 10, 64); err == nil {
			return model.UintValue(n)
		}
	case hexadecimal, address, result:
		if n, err := strconv.ParseUint(string(withoutBase(text)), 16, 64); err == nil {
			return k.number(n)
		}
	case arguments:
		var numbers []byte
		for argument := range bytes.SplitSeq(text, []byte(", ")) {
			numbers = binary.LittleEndian.AppendUint64(numbers, hexadecimal.value(argument).Uint())
		}
		return model.ArrayValue(numbers, model.Element{Kind: model.KindUint, Size: 8})
	case choice:
		if n, ok := choices[string(text)]; ok {
			return model.IntValue(n)
		}
		return guess(text)
	}
	return model.TextValue(text)
}

func (k kind) number(n uint64) model.Value {
	const maxErrno = 4095
	switch {
	case k == address:
		return model.AddressValue(n)
	case k == hexadecimal:
		return model.UintValue(n)
	case n>>32 == 0 && n >= 1<<32-maxErrno: // An error on a 32-bit kernel.
		return model.IntValue(int64(int32(n)))
	}
	return model.IntValue(int64(n))
}

// guess returns a number for a text that looks like one.
func guess(text []byte) model.Value {
	if digits := withoutBase(text); len(digits) < len(text) {
		if n, err := strconv.ParseUint(string(digits), 16, 64); err == nil {
			return model.AddressValue(n)
		}
	} else if len(text) > 0 && signed.measure(text) == len(text) {
		if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			return model.IntValue(n)
		}
		if n, err := strconv.ParseUint(string(text), 10, 64); err == nil {
			return model.UintValue(n)
		}
	}
	return model.TextValue(text)
}
