package ctf

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
)

// These traces are synthetic, for the parts of CTF that LTTng does not use.

const oddTSDL = `/* CTF 1.8 */
typealias integer { size = 8; } := unsigned char;
typedef unsigned char pair[2]; // Two bytes.
enum colour : unsigned char { RED, "dark blue" = 2 ... 0x4, _GREY, };
variant shade { string RED; integer { size = 16; base = x; } _GREY; };
trace { major = 1; minor = 8; byte_order = be; };
env { width = 2; };
clock { name = slow; freq = 1000; offset_s = 5; offset = 500; };
stream {
	event.header := struct { integer { size = 3; } id; integer { size = 5; map = clock.slow.value; } when; };
	event.context := struct { unsigned char n; };
};
event { name = bits; id = 0; fields := struct {
	integer { size = 3; signed = true; } a;
	integer { size = 64; align = 1; base = 16; } b;
	integer { size = 5; base = 2; } c;
	integer { size = 4; byte_order = le; } d[env.width];
	integer { size = 16; align = 16; byte_order = le; base = 8; } e;
}; };
event { name = nested; id = 1; fields := struct {
	enum colour tag;
	struct { variant shade <tag> v; pair p[stream.event.context.n]; } inner;
	floating_point { exp_dig = 8; mant_dig = 24; } f;
}; };
`

var oddTSDLData = slices.Concat(
	[]byte{30, 0, 0xb0, 0, 0, 0, 0, 0, 0, 0, 0x25, 0x21, 8, 0},
	[]byte{1<<5 | 1, 2, 5, 0xab, 0xcd, 1, 2, 3, 4, 0x3f, 0xc0, 0, 0},
	[]byte{1<<5 | 2, 0, 0, 'h', 'i', 0, 0xc0, 0, 0, 0},
)

func TestTheOddPartsOfTSDL(t *testing.T) {
	assert.Equal(t, []string{
		"5530000000 cpu-1 pid-1 bits a=-3 b=0x8000000000000001 c=0b101 d={1,2} e=010 context.n=0",
		"5533000000 cpu-1 pid-1 nested tag=_GREY(5) inner.v.GREY=0xabcd inner.p={{1,2},{3,4}} f=1.5 context.n=2",
		"5534000000 cpu-1 pid-1 nested tag=RED(0) inner.v.RED=hi inner.p={} f=-2 context.n=0",
	}, files{"metadata": []byte(oddTSDL), "data": oddTSDLData}.intact(t).lines())
}

func TestFloatsAreNumbers(t *testing.T) {
	const metadata = `/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = be; };
event { name = levels; fields := struct {
	floating_point { exp_dig = 5; mant_dig = 11; align = 8; } half;
	floating_point { exp_dig = 8; mant_dig = 24; align = 8; } list[2];
}; };`
	data := []byte{0xc1, 0x00, 0x3d, 0xcc, 0xcc, 0xcd, 0x7f, 0xc0, 0, 0}
	row := files{"metadata": []byte(metadata), "data": data}.intact(t).rows[0]
	assert.Equal(t, model.Float32Value(-2.5), row.Field("half"))
	assert.Equal(t, model.Float32Value(0.1), row.Field("list").Index(0))
	assert.Equal(t, "half=-2.5 list={0.1,NaN}", row.Text())
}

func jsonSequence(fragments string) []byte {
	return []byte(strings.ReplaceAll(fragments, "§", "\x1e"))
}

const oddCTF2 = `§{"type": "preamble", "version": 2}
§{"type": "field-class-alias", "name": "u8", "field-class": {"type": "fixed-length-unsigned-integer", "length": 8, "byte-order": "big-endian"}}
§{"type": "data-stream-class"}
§{"type": "event-record-class", "name": "all", "payload-field-class": {"type": "structure", "member-classes": [
 {"name": "n", "field-class": {"type": "variable-length-unsigned-integer"}},
 {"name": "s", "field-class": {"type": "variable-length-signed-integer", "mappings": {"low": [[-200, -1]]}}},
 {"name": "yes", "field-class": {"type": "fixed-length-boolean", "length": 1, "byte-order": "little-endian"}},
 {"name": "back", "field-class": {"type": "fixed-length-bit-array", "length": 7, "byte-order": "little-endian", "bit-order": "last-to-first"}},
 {"name": "maybe", "field-class": {"type": "optional", "selector-field-location": {"path": ["yes"]}, "field-class": "u8"}},
 {"name": "v", "field-class": {"type": "variant", "selector-field-location": {"origin": "event-record-payload", "path": ["s"]}, "options": [
  {"name": "a", "selector-field-ranges": [[-200, -1]], "field-class": {"type": "structure", "member-classes": [{"name": "len", "field-class": "u8"}]}},
  {"selector-field-ranges": [[0, 9]], "field-class": {"type": "structure", "member-classes": [{"name": "len", "field-class": "u8"}]}}]}},
 {"name": "blob", "field-class": {"type": "dynamic-length-blob", "length-field-location": {"path": ["v", "len"]}}},
 {"name": "wide", "field-class": {"type": "null-terminated-string", "encoding": "utf-16le"}},
 {"name": "list", "field-class": {"type": "static-length-array", "length": 1, "element-field-class": {"type": "structure", "member-classes": [
  {"name": "n", "field-class": "u8"},
  {"name": "text", "field-class": {"type": "dynamic-length-string", "encoding": "utf-32be", "length-field-location": {"path": [null, "n"]}}}]}}}]}}
`

var oddCTF2Data = slices.Concat(
	[]byte{4, 0xff, 0x7e, 0x03, 9, 2, 0xaa, 0xbb, 0x3d, 0xd8, 0x00, 0xde, 0, 0, 7, 0, 0, 0, 0xe9},
	[]byte{0x80, 0, 3, 0x80, 1, 0xcc, 0, 0, 8},
)

func TestEveryFieldClassOfCTF2(t *testing.T) {
	assert.Equal(t, []string{
		`0 cpu-1 pid-1 all n=4 s=low(-129) yes=1 back=0x40 maybe=9 v.a.len=2 blob={0xaa,0xbb} wide=😀 list={{n=7,text="é"}}`,
		`0 cpu-1 pid-1 all n=0 s=3 yes=0 back=0x1 v.option1.len=1 blob={0xcc} wide= list={{n=8,text=""}}`,
	}, files{"metadata": jsonSequence(oddCTF2), "data": oddCTF2Data}.intact(t).lines())
}

// callsInCTF2 describes the data of the ust-calls recording. U and a size start
// an unsigned integer.
const callsInCTF2 = `§{"type": "preamble", "version": 2}
§{"type": "trace-class", "packet-header-field-class": {STRUCT
 {"name": "m", U32, "roles": ["packet-magic-number"]}}, {"name": "u", "field-class": {"type": "static-length-blob", "length": 16}},
 {"name": "c", U32, "roles": ["data-stream-class-id"]}}, {"name": "i", U64, "roles": ["data-stream-id"]}}]}}
§{"type": "clock-class", "id": "other", "frequency": 1}
§{"type": "clock-class", "id": "mono", "frequency": 1000000000, "offset-from-origin": {"seconds": 2, "cycles": 3}}
§{"type": "data-stream-class", "default-clock-class-id": "mono", "packet-context-field-class": {STRUCT
 {"name": "a", U64, "roles": ["default-clock-timestamp"]}}, {"name": "b", U64, "roles": ["packet-end-default-clock-timestamp"]}},
 {"name": "c", U64, "roles": ["packet-content-length"]}}, {"name": "d", U64, "roles": ["packet-total-length"]}},
 {"name": "e", U64, "roles": ["packet-sequence-number"]}}, {"name": "f", U64, "roles": ["discarded-event-record-counter-snapshot"]}},
 {"name": "cpu_id", U32}}]},
 "event-record-header-field-class": {STRUCT {"name": "k", U16, "roles": ["event-record-class-id"]}},
 {"name": "v", "field-class": {"type": "variant", "selector-field-location": ["event-record-header", "k"], "options": [
  {"selector-field-ranges": [[0, 65534]], U32, "roles": ["default-clock-timestamp"]}},
  {"selector-field-ranges": [[65535, 65535]], "field-class": {STRUCT
   {"name": "k", U32, "roles": ["event-record-class-id"]}}, {"name": "t", U64, "roles": ["default-clock-timestamp"]}}]}}]}}]},
 "event-record-common-context-field-class": {STRUCT {"name": "vpid", U32}}, {"name": "vtid", U32}},
 {"name": "procname", "field-class": {"type": "static-length-string", "length": 17}}]}}
§{"type": "event-record-class", "id": 0, "name": "lttng_ust_cyg_profile:func_entry", CALL}
§{"type": "event-record-class", "id": 1, "name": "lttng_ust_cyg_profile:func_exit", CALL}
`

func TestARecordingReadsAlikeWithPacketsOfCTF2Metadata(t *testing.T) {
	text := strings.ReplaceAll(callsInCTF2, "CALL", `"payload-field-class": {STRUCT
		{"name": "addr", U64, "preferred-display-base": 16}}, {"name": "call_site", U64, "preferred-display-base": 16}}]}`)
	text = strings.ReplaceAll(text, "STRUCT", `"type": "structure", "member-classes": [`)
	for _, size := range []string{"16", "32", "64"} {
		text = strings.ReplaceAll(text, "U"+size, `"field-class": {"type": "fixed-length-unsigned-integer", "byte-order": "little-endian", "length": `+size)
	}
	var packets []byte
	for content := range slices.Chunk(jsonSequence(text), 1000) {
		header := make([]byte, longHeader)
		size := 8 * uint32(longHeader+len(content))
		for at, value := range map[int]uint32{0: metadataMagic, contentBitsAt: size, packetBitsAt: size + 8, schemesAt: 2, longHeader - 4: 8 * longHeader} {
			binary.BigEndian.PutUint32(header[at:], value)
		}
		packets = slices.Concat(packets, header, content, []byte{0xff})
	}
	fs := recorded(t, "ust-calls")
	want := fs.intact(t)
	offset := strings.NewReplacer(".", "", " s", "").Replace(want.streams[0].Details[1].Value)
	for i := range want.rows {
		want.rows[i].Time += 2_000_000_003 - parseTime(offset)
	}
	fs[fs.path(t, "metadata")] = packets
	assert.Equal(t, want.lines(), fs.intact(t).lines())
}
