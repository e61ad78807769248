package tracefs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzKernelText(f *testing.F) {
	f.Add("entries: 12\noverrun: 3\ncommit overrun: 0\nbytes: 408\nread events: -1\n", "commit")
	f.Add("\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n\tfield: char data[2];\toffset:16;\tsize:4080;\n", "data")
	f.Fuzz(func(t *testing.T, text, name string) {
		stats := parseStats(text)
		assert.GreaterOrEqual(t, stats.Lost(), stats.Overrun, "a count must not wrap")
		// Names come from the program, so they are text.
		if field, err := FindField(text, strings.ToValidUTF8(name, "")); err == nil {
			assert.GreaterOrEqual(t, min(field.Offset, field.Size), 0)
		}
	})
}
