package ctf

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ctf/fragments"
)

const byteAlias = "/* CTF 1.8 */ typealias integer { size = 8; } := u8;\n"

func withFields(declarations, fields string) []byte {
	return []byte(byteAlias + declarations + "event { name = e; fields := struct { " + fields + " }; };")
}

// doubling declares structs t1 to tN, each with two of the one before.
func doubling(n int, first, name string) string {
	text := "typealias " + first + " := t0;"
	for i := range n {
		text += fmt.Sprintf("typealias struct { t%d %sa, %[2]sb; } := t%d;", i, name, i+1)
	}
	return text
}

// faultsOf returns the refusal or the damage.
func (fs files) faultsOf(t *testing.T) error {
	folder, err := Open(t.Context(), fs.write(t))
	if err != nil {
		return err
	}
	return loadFolder(t, folder, usualPieceSize).damage
}

func TestEachLimitIsNamed(t *testing.T) {
	const expands = "expand to over the limit of 128 times"
	ones := bytes.Repeat([]byte{0xff}, 20_000)
	for name, c := range map[string]struct {
		metadata []byte
		want     string
	}{
		"deep aliases":        {withFields(doubling(70, "u8", ""), "t70 x;"), "nested over the limit of 64 deep"},
		"deep arrays":         {withFields("", "u8 x"+strings.Repeat("[1]", 100)+";"), "nested over the limit of 64 deep"},
		"long paths":          {withFields(doubling(30, "u8", strings.Repeat("n", 120)), "t30 x;"), "fields over the limit of 524288"},
		"many streams":        {[]byte(byteAlias + strings.Repeat("stream { };", 5000)), "over the limit of 4096"},
		"many labels":         {withFields("", "enum : u8 { "+strings.Repeat("a,", 70_000)+" } x;"), "labels over the limit of 65536"},
		"a huge array":        {withFields("", "u8 x[1000000000000];"), "runs past the end"},
		"a zero-size repeat":  {withFields("", "u8 n; struct { } x[1000000000000];"), expands},
		"a counted repeat":    {withFields("", "integer { size = 64; } n; u8 x[n][0];"), expands},
		"many empty fields":   {withFields(doubling(12, "struct { }", ""), "u8 n; t12 x;"), expands},
		"many absent fields":  {withFields(doubling(10, "u8", ""), "enum : u8 { a, b = 255 } n; variant <n> { t10 a; struct { } b; } x;"), expands},
		"records of one bit":  {withFields("", "integer { size = 1; } x;"), expands},
		"a long label":        {withFields("", "enum : u8 { "+strings.Repeat("a", 10_000)+" = 255 } x;"), expands},
		"a far aligned field": {[]byte(byteAlias + "trace { packet.header := struct { u8 a; struct { } align(1048576) b; }; };"), "header is cut short"},
		"deep JSON":           {[]byte("\x1e{\"a\":" + strings.Repeat("[", 300)), "nested over the limit of 256 deep"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.ErrorContains(t, files{"metadata": c.metadata, "data": ones}.faultsOf(t), c.want)
		})
	}
}

func TestLargeJSONIsMeasuredBeforeItIsDecoded(t *testing.T) {
	_, err := fragments.Parse([]byte(strings.Repeat(",", 2_000_001)))
	require.ErrorContains(t, err, "over the limit of 2000000 JSON values")
	_, err = fragments.Parse([]byte(strings.Repeat("[", 250) + strings.Repeat(" ", 2<<20)))
	assert.ErrorContains(t, err, "its size times its depth is over the limit")
}

func TestPacketsOfBombsAreNotAllTried(t *testing.T) {
	metadata := withFields("stream { packet.context := struct { u8 packet_size; }; };"+doubling(13, "u8", ""), "t13 x;")
	l := load(t, files{"metadata": metadata, "data": bytes.Repeat([]byte{16, 1}, 1000)}.write(t), usualPieceSize)
	require.ErrorContains(t, l.damage, "the packets up to byte 2000 are left out")
	assert.Len(t, l.rows, 8, "a loss for each that was tried")
}

func TestAWideRecordIsNoBomb(t *testing.T) {
	l := files{"metadata": withFields(doubling(14, "u8", ""), "t14 x;"), "data": make([]byte, 2<<14)}.intact(t)
	require.Len(t, l.rows, 2)
	assert.Len(t, l.rows[0].Type.Decoder.Fields(), 1<<14)
}

func TestTooManyCPUsInOneFileShareALane(t *testing.T) {
	var data []byte
	for cpu := range uint16(300) {
		data = binary.LittleEndian.AppendUint16(data, cpu)
	}
	l := files{"metadata": withFields("", "integer { size = 16; } perf_cpu;"), "data": data}.intact(t)
	assert.Len(t, l.rows, 300)
	assert.Len(t, l.streams[0].CPUs, 1)
	assert.Equal(t, []string{"data mixes CPUs over the limit of 256, so they share one lane"}, l.notes)
}

func TestHeadersThatNeverEndAreNotSoughtForEver(t *testing.T) {
	err := files{
		"metadata": []byte(byteAlias + "trace { packet.header := struct { integer { size = 32; } magic; string s; }; }; event { name = e; };"),
		"data":     bytes.Repeat([]byte("\xc1\x1f\xfc\xc1"), 1<<20),
	}.faultsOf(t)
	assert.ErrorContains(t, err, "its header is over the limit of 1 MiB")
}
