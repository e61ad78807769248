package fragments

import (
	"fmt"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

const (
	// maxValues bounds the memory that a parse takes.
	maxValues = 2_000_000
	// A field class lies up to three brackets deeper than the one around it.
	maxBrackets = 4 * schema.MaxDepth
	// maxReading bounds the time: a field class is read once for each one around it.
	maxReading = 256 << 20
)

// checkSize measures the text before any of it is decoded.
func checkSize(text []byte) error {
	values, depth, reading, quoted := 0, 0, 0, false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == Separator:
			values, depth, quoted = values+1, 0, false
		case b == '\\' && i+1 < len(text) && text[i+1] != Separator:
			i, reading = i+1, reading+depth
		case b == '"':
			quoted = !quoted
		case quoted:
		case b == '{' || b == '[':
			values, depth = values+1, depth+1
		case b == '}' || b == ']':
			depth = max(depth-1, 0)
		case b == ',':
			values++
		}
		switch reading += depth; {
		case depth > maxBrackets:
			return fmt.Errorf("its JSON is nested over the limit of %d deep", maxBrackets)
		case values > maxValues:
			return fmt.Errorf("it is over the limit of %d JSON values", maxValues)
		case reading > maxReading:
			return fmt.Errorf("its size times its depth is over the limit of %d MiB", maxReading>>20)
		}
	}
	return nil
}
