package textevent

import "bytes"

// kind says how a part of a text is spelled, and what value it has.
type kind uint8

const (
	end kind = iota + 1
	blanks
	remainder
	taskName
	phrase
	// words is a phrase with no name=value pair in it.
	words
	// ipAddress is words that stand for the bytes of an IPv4 or IPv6 address.
	ipAddress
	// label is words that stand for a number of the binary event.
	label
	// character is a label of one byte.
	character
	// word has no blanks, and is a number if it looks like one.
	word
	// symbol is a function's name or address, with any offset and module.
	symbol
	// integer is decimal, or hexadecimal after 0x.
	integer
	// orFailure is an integer whose 0 stands for all bits set, as the page frame of a failed allocation does.
	orFailure
	unsigned
	hexadecimal
	octal
	// pointer is hexadecimal, or one of the kernel's words in parentheses.
	pointer
	// result is what a system call returned, in hexadecimal, and status in decimal.
	result
	status
	// seconds has nine decimals, and counts nanoseconds.
	seconds
	// device is a major and a minor number.
	device
	// arguments is hexadecimal numbers with commas between them.
	arguments
	// state is a task's, in the kernel's letters or as a number.
	state
	// reportedState is a state in the letters of libtraceevent's plugin.
	reportedState
	// parameters is what a traced function has in its parentheses.
	parameters
)

var kindNames = map[string]kind{
	"rest": remainder, "task": taskName, "phrase": phrase, "words": words, "label": label, "char": character, "word": word,
	"symbol": symbol, "int": integer, "uint": unsigned, "hex": hexadecimal, "octal": octal, "pointer": pointer, "result": result,
	"status": status, "seconds": seconds, "device": device, "arguments": arguments, "state": state, "reported": reportedState,
	"parameters": parameters, "ip": ipAddress, "orfailure": orFailure,
}

// These bound the work that one text can cause.
const (
	maxTaskName = 32
	maxPhrase   = 4096
	maxWord     = 512
)

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }
func isDigit(c byte) bool { return c-'0' < 10 }
func isHex(c byte) bool   { return classes[c]&hexClass != 0 }
func isName(c byte) bool  { return classes[c]&nameClass != 0 }

func isSymbol(c byte) bool { return classes[c]&symbolClass != 0 }

const (
	hexClass = 1 << iota
	nameClass
	symbolClass
)

// classes spares the loops over names their branches, which are hard to predict.
var classes = func() (table [256]uint8) {
	const hex, letters = "0123456789abcdefABCDEF", "ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ_"
	for class, members := range map[uint8]string{hexClass: hex, nameClass: hex + letters, symbolClass: hex + letters + ".+/$"} {
		for _, c := range members {
			table[c] |= class
		}
	}
	return table
}()

func isDecimal(text []byte) bool { return len(text) > 0 && decimalLength(text) == len(text) }

// span returns where a run of some bytes ends.
func span(text []byte, from int, in func(byte) bool) int {
	for from < len(text) && in(text[from]) {
		from++
	}
	return from
}

func hasBase(number []byte) bool { return len(number) > 2 && number[0] == '0' && number[1] == 'x' }

func withoutBase(number []byte) []byte {
	if hasBase(number) {
		return number[2:]
	}
	return number
}

func (k kind) isFree() bool { return k >= remainder && k <= label }

// isName is true of the kinds that name a number.
func (k kind) isName() bool { return k == label || k == character || k == symbol }

// measure returns the length of the value that a text starts with, or 0.
func (k kind) measure(text []byte) int {
	switch text = text[:min(len(text), maxWord)]; k {
	case integer, orFailure, status:
		if hasBase(text) {
			return span(text, 2, isHex)
		}
		return decimalLength(text)
	case unsigned, octal:
		return span(text, 0, isDigit)
	case hexadecimal, result:
		return hexLength(text)
	case pointer:
		if len(text) > 0 && text[0] == '(' {
			return bytes.IndexByte(text, ')') + 1
		}
		return hexLength(text)
	case character:
		return min(len(text), 1)
	case seconds:
		return span(text, 0, func(c byte) bool { return isDigit(c) || c == '.' })
	case device:
		major := span(text, 0, isDigit)
		if major > 0 && major+1 < len(text) && (text[major] == ',' || text[major] == ':') && isDigit(text[major+1]) {
			return span(text, major+1, isDigit)
		}
		return major
	case arguments:
		return span(text, 0, func(c byte) bool { return isHex(c) || c == ',' || c == ' ' })
	case parameters:
		if len(text) == 0 || text[0] != '(' {
			return 0
		}
		return bytes.IndexByte(text, ')') + 1
	case symbol:
		return symbolLength(text)
	default:
		return span(text, 0, func(c byte) bool { return !isBlank(c) })
	}
}

func decimalLength(text []byte) int {
	if len(text) > 1 && text[0] == '-' && isDigit(text[1]) {
		return span(text, 1, isDigit)
	}
	return span(text, 0, isDigit)
}

func hexLength(text []byte) int { return span(text, len(text)-len(withoutBase(text)), isHex) }

// symbolLength measures "name+0x1/0x2 [module] <address>", and libtraceevent's "name(0xaddress)".
func symbolLength(text []byte) int {
	length := span(text, 0, isSymbol)
	enclosed := func(open string, in func(byte) bool, closing byte) {
		if rest := text[length:]; length > 0 && len(rest) > len(open) && string(rest[:len(open)]) == open {
			if stop := span(rest, len(open), in); stop > len(open) && stop < len(rest) && rest[stop] == closing {
				length += stop + 1
			}
		}
	}
	enclosed(" [", isName, ']')
	enclosed(" <", isHex, '>')
	enclosed("(0x", isHex, ')')
	return length
}
