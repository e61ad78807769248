package symbols

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func source(text string) func() []byte { return func() []byte { return []byte(text) } }

func TestTableFind(t *testing.T) {
	table := NewTable(source(`00000000 D __per_cpu_start
00004000 D __per_cpu_end
c0000000 T _stext
c0000000 T alias
c0000080 t $x
c0000090 A absolute
not a symbol
c0000100 T last
bf000000 t in_module	[loop]
`))
	tests := []struct {
		address uint64
		name    string
		offset  uint64
	}{
		{0xc0000004, "_stext", 4},
		{0xc00000a0, "_stext", 0xa0},
		{0xbf000010, "in_module", 0x10},
		{0xc0000100, "last", 0},
		{0xc0000101, "", 0},
		{0, "", 0},
		{0x401000, "", 0},
	}
	// The second round is answered from the cache.
	for range 2 {
		for _, test := range tests {
			name, offset, ok := table.Find(test.address)
			assert.Equal(t, test.name != "", ok)
			assert.Equal(t, test.name, string(name))
			assert.Equal(t, test.offset, offset)
		}
	}
	assert.Equal(t, uint64(0xbf000000), table.Address("in_module"))
	assert.Zero(t, table.Address("absent"))
}

func TestTableWithoutAddresses(t *testing.T) {
	for _, table := range []*Table{NewTable(nil), NewTable(source("00000000 T a\n00000000 T b\n"))} {
		for _, address := range []uint64{0, 0xc0000000} {
			_, _, ok := table.Find(address)
			assert.False(t, ok)
		}
	}
}

func TestStringsFind(t *testing.T) {
	table := NewStrings(source(`0xc01 : "a: \"%s\"\tb\\c\n"` + "\nnoise\n" + `0xc02 : ""`))
	text, _ := table.Find(0xc01)
	assert.Equal(t, "a: \"%s\"\tb\\\\c", text)
	_, ok := table.Find(0xc02)
	assert.True(t, ok)
	_, ok = NewStrings(nil).Find(0xc01)
	assert.False(t, ok)
}
