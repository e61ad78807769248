package printfmt

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
)

func TestPrintk(t *testing.T) {
	little, big := ctype.Machine{LongSize: 8}, ctype.Machine{BigEndian: true, LongSize: 4}
	tests := []struct {
		name, format, packed string
		machine              ctype.Machine
		rendersPointers      bool
		want                 string
	}{
		{"narrow numbers", "%c%c %hd %hhu %d", "ab\xfe\xff\x07---\x09\x00\x00\x00", little, true, "ab -2 7 9"},
		{"wide numbers align to four", "%d %lx", "\x01\x00\x00\x00\x02\x00\x00\x00\x03\x00\x00\x00", little, true, "1 300000002"},
		{"big-endian", "%ld %lld", "\xff\xff\xff\xfe\x00\x00\x00\x01\x00\x00\x00\x00", big, true, "-2 4294967296"},
		{"strings", "%s%-3s|%d", "a\x00bc\x00---\x04\x00\x00\x00", little, true, "abc |4"},
		{"stars", "%*.*s", "\x04\x00\x00\x00\x02\x00\x00\x00abc\x00", little, true, "  ab"},
		{"symbol", "%pS", "\xc0\x00\x01\x08", big, true, "schedule+0x8"},
		{"rendered pointers", "[%*pbl] %pI4", "\x00\x00\x00\x08\x001.2.3.4\x00", big, true, "[] 1.2.3.4"},
		{"rendered by an unknown kernel", "%pI4", "1.2.3.4\x00", big, false, "1.2.3.4"},
		{"recorded pointer", "%pI4", "\x40\xb0\x00\xc1", ctype.Machine{LongSize: 4}, false, "0xc100b040"},
		{"invalid format", "%d %f", "", little, true, "%d %f"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			printk := NewPrintk(testKernel(test.machine, `0x10 : "`+test.format+`\n"`), test.rendersPointers)
			packed := []byte(test.packed)
			text := printk.Append(nil, 0x10, packed)
			assert.Equal(t, test.want, string(text))
			assert.Zero(t, testing.AllocsPerRun(3, func() { text = printk.Append(text[:0], 0x10, packed) }))
		})
	}
}
