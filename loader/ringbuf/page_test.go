package ringbuf_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ringbuf"
)

var (
	little64 = ringbuf.Layout{LongSize: 8, DataOffset: 16}
	big32    = ringbuf.Layout{BigEndian: true, LongSize: 4, DataOffset: 12}
)

// Pieces of little-endian pages. An entry's first word is delta<<5 | type.
const (
	at1000  = "e803000000000000 "
	aAfter1 = "21000000 61616161 "
	bAfter2 = "41000000 62626262 "
)

func TestLiteralPages(t *testing.T) {
	a, b := "aaaa", "bbbb"
	for name, c := range map[string]struct {
		layout ringbuf.Layout
		page   string
		want   []event
		fault  string
	}{
		"a discarded event takes its time": {
			layout: little64, page: at1000 + "1c00000000000000" + aAfter1 + "bd000000 08000000 ffffffff" + bAfter2,
			want: []event{{time: 1001, payload: a}, {time: 1008, payload: b}},
		},
		"big-endian discarded event and time extend": {
			layout: big32, page: "00000000000003e8 0000001c  e8000005 00000008 ffffffff  f0000003 00000002  08000001 61616161",
			want: []event{{time: 1000 + 5 + 2<<27 + 3 + 1, payload: a}},
		},
		"padding with no delta ends the page": {
			layout: little64, page: at1000 + "1400000000000000" + aAfter1 + "1d000000" + bAfter2,
			want: []event{{time: 1001, payload: a}},
		},
		"padding may be longer than the commit": {
			layout: little64, page: at1000 + "1000000000000000" + aAfter1 + "3d000000 00010000",
			want: []event{{time: 1001, payload: a}},
		},
		"what follows the commit is stale": {
			layout: little64, page: at1000 + "0800000000000000" + aAfter1 + bAfter2,
			want: []event{{time: 1001, payload: a}},
		},
		"a sign-extended commit with a count": {
			layout: little64, page: at1000 + "080000c0ffffffff" + aAfter1 + "0700000001000000",
			want: []event{{time: 1001, payload: a, lost: true, lostCount: 1<<32 + 7}},
		},
		"a sign-extended commit with no count": {
			layout: little64, page: at1000 + "08000080ffffffff" + aAfter1 + "0700000000000000",
			want: []event{{time: 1001, payload: a, lost: true}},
		},
		"a count that has no room": {
			layout: little64, page: at1000 + "080000c000000000" + aAfter1,
			want: []event{{time: 1001, payload: a, lost: true}},
		},
		"an absolute time keeps the top bits": {
			layout: little64, page: "6400000000000018 1000000000000000  bf000000 01000000" + aAfter1,
			want: []event{{time: 3<<59 + 1<<27 + 5 + 1, payload: a}},
		},
		"an absolute time wraps its 59 bits": {
			layout: little64, page: "f0ffffffffffff17 1000000000000000  bf000000 00000000" + aAfter1,
			want: []event{{time: 3<<59 + 5 + 1, payload: a}},
		},
		"an entry past the commit": {
			layout: little64, page: at1000 + "1000000000000000" + aAfter1 + "42000000 62626262 62626262",
			want: []event{{time: 1001, payload: a}}, fault: "the entry at byte 24 runs past the end",
		},
		"a length shorter than its own word": {layout: little64, page: at1000 + "0800000000000000 20000000 03000000", fault: "has a length of 3"},
		"a length of 4 GB":                   {layout: little64, page: at1000 + "0800000000000000 20000000 ffffffff", fault: "runs past the end"},
		"a commit past the page":             {layout: little64, page: at1000 + "0900000000000000" + aAfter1, fault: "claims 9 bytes"},
		"half a header":                      {layout: little64, page: at1000, fault: "only 8 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			data, err := hex.DecodeString(strings.ReplaceAll(c.page, " ", ""))
			require.NoError(t, err)
			var page ringbuf.Page
			if err = c.layout.Decode(data, &page); c.fault == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, c.fault)
			}
			assert.Equal(t, c.want, eventsOf(data, &page))
		})
	}
}

func TestMarkLostDropsTheCount(t *testing.T) {
	for _, layout := range []ringbuf.Layout{{LongSize: 8, DataOffset: 16}, {LongSize: 4, DataOffset: 12}, {BigEndian: true, LongSize: 8, DataOffset: 16}, {BigEndian: true, LongSize: 4, DataOffset: 12}} {
		for _, hadLoss := range []bool{false, true} {
			builder := ringbuf.NewBuilder(layout, 64)
			if hadLoss {
				builder.MarkLost(5)
			}
			builder.Add(9, []byte("abcd"))
			data := builder.Flush(nil)
			layout.MarkLost(data)
			var page ringbuf.Page
			require.NoError(t, layout.Decode(data, &page))
			assert.Equal(t, ringbuf.Page{Time: 9, Lost: true, Records: []ringbuf.Record{{Time: 9, Offset: uint32(layout.DataOffset) + 4, Size: 4}}}, page)
		}
	}
}
