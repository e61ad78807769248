package printf

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/symbols"
)

func parseOne(t *testing.T, format string) *Spec {
	t.Helper()
	pieces, tail, err := Parse(format, ctype.Machine{LongSize: 8})
	require.NoError(t, err)
	require.Len(t, pieces, 1)
	require.Empty(t, tail)
	return &pieces[0].Spec
}

func TestParse(t *testing.T) {
	pieces, tail, err := Parse("100%% a=%lu b=%pI6c.%", ctype.Machine{LongSize: 4})
	require.NoError(t, err)
	require.Len(t, pieces, 2)
	assert.Equal(t, "100% a=", pieces[0].Literal)
	assert.Equal(t, ctype.Type{Size: 4}, pieces[0].Spec.Type)
	assert.Equal(t, "I6c", pieces[1].Spec.Suffix)
	assert.Equal(t, ".%", tail)

	for _, format := range []string{"%f", "%n", "%08l"} {
		_, _, err := Parse(format, ctype.Machine{LongSize: 4})
		assert.Error(t, err, format)
	}
}

func TestAppendNumber(t *testing.T) {
	tests := []struct {
		format string
		n      int64
		want   string
	}{
		{"%d", 1<<32 - 1, "-1"},
		{"%lld", math.MinInt64, "-9223372036854775808"},
		{"%zu", -1, "18446744073709551615"},
		{"%hhi", 0x180, "-128"},
		{"%hu", -1, "65535"},
		{"%5d", -42, "  -42"},
		{"%-05d", 42, "42   "},
		{"%05d", -42, "-0042"},
		{"%+d", 7, "+7"},
		{"% d", 7, " 7"},
		{"%06.3d", 7, "   007"},
		{"%.0d", 0, ""},
		{"%#x", 0, "0"},
		{"%#06X", 0xab, "0X00AB"},
		{"%018Lx", 0xab, "0000000000000000ab"},
		{"%#o", 8, "010"},
		{"%3c", 'a', "  a"},
		{"%c", 0, ""},
	}
	for _, test := range tests {
		assert.Equal(t, ">"+test.want, string(parseOne(t, test.format).AppendNumber([]byte(">"), uint64(test.n))), test.format)
	}
	assert.Len(t, parseOne(t, "%65536d").AppendNumber(nil, 1), 1+maxPadding)
}

func TestAppendUnsignedAgreesWithStrconv(t *testing.T) {
	check := func(n uint64) {
		if got := string(AppendUnsigned(nil, n)); got != strconv.FormatUint(n, 10) {
			t.Fatalf("%d is written as %s", n, got)
		}
	}
	// The lanes split at 10000: these are all values of each half, at the edges of the other.
	for n := range uint64(10001) {
		check(n)
		check(n * 10000)
		check(n*10000 - 1)
	}
	for n := uint64(1); n < math.MaxUint64/10; n *= 10 {
		check(n * 10)
		check(n*10 - 1)
	}
}

func TestAppendPointer(t *testing.T) {
	table := symbols.NewTable(func() []byte { return []byte("1000 T first\n2000 T second\n") })
	tests := []struct {
		format  string
		address int64
		want    string
	}{
		{"%p", 0x1010, "0x1010"},
		{"%px", 0x1010, "0x1010"},
		{"%pK", 0, "(nil)"},
		{"%ps", 0x1010, "first"},
		{"%pF", 0x1010, "first+0x10"},
		{"%pS", 0, "0x0"},
		{"%pe", -22, "-EINVAL"},
		{"%pe", -34, "-ERANGE"},
		{"%pe", -517, "-517"},
	}
	for _, test := range tests {
		assert.Equal(t, test.want, string(parseOne(t, test.format).AppendPointer(nil, uint64(test.address), table)), test.format)
	}
}

func TestAppendMemory(t *testing.T) {
	const (
		count = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f"
		ipv6  = "\x20\x01\x0d\xb8\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01"
	)
	tests := []struct{ format, data, want string }{
		{"%pI4", "\x0a\x00\x02\xff", "10.0.2.255"},
		{"%pi4h", "\x0a\x00\x02\xff", "255.002.000.010"},
		{"%pI4", "\x0a", ""},
		{"%pI6", ipv6, "2001:0db8:0000:0000:0000:0000:0000:0001"},
		{"%pi6", ipv6, "20010db8000000000000000000000001"},
		{"%pI6c", ipv6, "2001:db8::1"},
		{"%pI6c", "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\x7f\x00\x00\x01", "::ffff:127.0.0.1"},
		{"%pI6c", "\xfe\x80\x00\x00\x00\x00\x00\x00\x00\x00\x5e\xfe\x0a\x00\x00\x01", "fe80::5efe:10.0.0.1"},
		{"%pISpc", "\x02\x00\x01\xbb\x0a\x00\x00\x01", "10.0.0.1:443"},
		{"%pISc", "\x0a\x00\x01\xbb\x00\x00\x00\x00" + ipv6, "2001:db8::1"},
		{"%pISpfsc", "\x0a\x00\x01\xbb\x00\x00\x00\x05" + ipv6 + "\x02\x00\x00\x00", "[2001:db8::1]:443/5%2"},
		{"%pM", count, "00:01:02:03:04:05"},
		{"%pMF", count, "00-01-02-03-04-05"},
		{"%pmR", count, "050403020100"},
		{"%pU", count, "00010203-0405-0607-0809-0a0b0c0d0e0f"},
		{"%pUL", count, "03020100-0504-0706-0809-0A0B0C0D0E0F"},
		{"%ph", count, "00"},
		{"%3phC", count, "00:01:02"},
		{"%9phN", "\xab\xcd", "abcd"},
		{"%36pb", "\x0f\x01\x00\x00\xf3\x00\x00\x00", "3,0000010f"},
		{"%36pbl", "\x0f\x01\x00\x00\xf3\x00\x00\x00", "0-3,8,32-33"},
		{"%pad", "\x00\x10\x00\x00", "0x00001000"},
	}
	for _, test := range tests {
		spec := parseOne(t, test.format)
		assert.True(t, spec.ShowsMemory(), test.format)
		assert.Equal(t, test.want, string(spec.AppendMemory(nil, []byte(test.data), ctype.Machine{LongSize: 8})), test.format)
	}
}

func TestBigEndianBitmap(t *testing.T) {
	longs := []byte{0, 0, 0, 3, 0, 0, 1, 0}
	assert.Equal(t, "0-1,40", string(AppendBitList(nil, longs, 64, ctype.Machine{BigEndian: true, LongSize: 4})))
}
