package field

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
)

func TestFields(t *testing.T) {
	little, big := ctype.Machine{LongSize: 8}, ctype.Machine{BigEndian: true, LongSize: 4}
	tests := []struct {
		line           string
		machine        ctype.Machine
		payload        string
		declared, want string
	}{
		{"field:short x;\toffset:0;\tsize:2;\tsigned:1;", little, "\xfe\xff", "short", "-2"},
		{"field:short x; offset:0; size:2; signed:1;", big, "\xff\xfe", "short", "-2"},
		{"field:u32 x; offset:1; size:4; signed:0;", big, "-\x80\x00\x00\x01", "u32", "2147483649"},
		{"field:s64 x; offset:0; size:8; signed:1;", big, "\xff\xff\xff\xff\xff\xff\xff\x00", "s64", "-256"},
		{"field:pid_t x; offset:0; size:4;", little, "\xff\xff\xff\xff", "pid_t", "-1"},
		{"field:unsigned char x; offset:0; size:1;", little, "\xff", "unsigned char", "255"},
		{"field:void *x; offset:0; size:4; signed:1;", big, "\xc0\x00\x00\x10", "void *", "0xc0000010"},
		{"field:unsigned long call_site; offset:0; size:4; signed:0;", big, "\xc0\x00\x00\x10", "unsigned long", "0xc0000010"},
		{"field:u32 func; offset:0; size:4; signed:0;", big, "\x00\x00\x00\x10", "u32", "16"},
		{"field:int x; offset:2; size:4; signed:1;", little, "\x01\x02\x03\x04", "int", ""},
		{"field:char x[TASK_COMM_LEN]; offset:0; size:4; signed:1;", little, "ab\x00d", "char[TASK_COMM_LEN]", "ab"},
		{"field special:char x[3]; offset:0; size:3;", little, "abcd", "char[3]", "abc"},
		{"field:char x; offset:1; size:0; signed:0;", little, "-rest", "char", "rest"},
		{"field:u8 x[sizeof(struct a)]; offset:0; size:2; signed:0;", little, "\x01\x02\x03", "u8[sizeof(struct a)]", "{1,2}"},
		{"field:slot_t x[2]; offset:0; size:4; signed:1;", little, "\x01\x00\xff\xff", "slot_t[2]", "{1,-1}"},
		{"field:u16 x[]; offset:0; size:0; signed:0;", big, "\x00\x01\x00\x02", "u16[]", "{1,2}"},
		{"field:struct id x; offset:0; size:3; signed:0;", little, "\x01\x02\x03", "struct id", "{1,2,3}"},
		{"field:__data_loc char[] x; offset:0; size:4; signed:1;", little, "\x05\x00\x02\x00-abc", "__data_loc char[]", "ab"},
		{"field:__data_loc char[] x; offset:0; size:4; signed:1;", little, "\x04\x00\xff\xffab", "__data_loc char[]", "ab"},
		{"field:__data_loc char[] x; offset:0; size:4; signed:1;", little, "\xff\xff\x02\x00ab", "__data_loc char[]", ""},
		{"field:__rel_loc char[] x; offset:0; size:4; signed:1;", big, "\x00\x02\x00\x01-abc", "__rel_loc char[]", "ab"},
		{"field:__data_loc x; offset:0; size:2;", little, "\x02\x00old\x00", "__data_loc", "old"},
		{"field:__data_loc cpumask_t x; offset:0; size:4; signed:0;", big, "\x00\x04\x00\x04\x00\x00\x00\xf0", "__data_loc cpumask_t", "{0xf0}"},
	}
	for _, test := range tests {
		t.Run(test.line, func(t *testing.T) {
			field, ok := Parse(test.line, test.machine)
			require.True(t, ok)
			assert.Equal(t, test.declared, field.Declared)
			assert.Equal(t, test.want, field.Layout.Value([]byte(test.payload)).String())
		})
	}
}

func TestParseRejects(t *testing.T) {
	for _, line := range []string{
		"format:",
		"field:; offset:0; size:4;",
		"field:int x; size:4;",
		"field:int x; offset:-4; size:4;",
		"field:int x; offset:0; size:2147483647;",
	} {
		_, ok := Parse(line, ctype.Machine{LongSize: 8})
		assert.False(t, ok, line)
	}
}

func TestAPlaceReadsWhatTheLayoutDoes(t *testing.T) {
	random, payload, found := rand.New(rand.NewPCG(1, 2)), make([]byte, 20), 0
	for range 2000 {
		for i := range payload {
			payload[i] = byte(random.Uint32())
		}
		line := fmt.Sprintf("field:some_t x; offset:%d; size:%d; signed:%d;", random.IntN(16), 1+random.IntN(8), random.IntN(2))
		field, ok := Parse(line, ctype.Machine{LongSize: 8, BigEndian: random.IntN(4) == 0})
		require.True(t, ok)
		cut, place := payload[:random.IntN(len(payload)+1)], field.Layout.Place()
		if n, ok := place.Read(cut); ok {
			require.True(t, field.Layout.IsNumber(), line)
			require.NotZero(t, field.Layout.Value(cut).Kind(), line)
			require.Equal(t, field.Layout.Int(cut), n, line)
			found++
		}
	}
	assert.Greater(t, found, 200)
}
