package ringbuf_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ringbuf"
)

type event struct {
	time    uint64
	payload string
	// lost and lostCount tell of a loss just before the event.
	lost      bool
	lostCount uint64
}

func TestDecodingInvertsBuilding(t *testing.T) {
	for _, bigEndian := range []bool{false, true} {
		for _, shape := range [][2]int{{4, 12}, {4, 16}, {8, 16}} {
			for _, pageSize := range []int{256, 4096, 65536} {
				layout := ringbuf.Layout{BigEndian: bigEndian, LongSize: shape[0], DataOffset: shape[1]}
				t.Run(fmt.Sprint(layout, pageSize), func(t *testing.T) {
					want := randomEvents(rand.New(rand.NewPCG(uint64(pageSize), uint64(shape[0]+shape[1]))), min(pageSize-32, 5000))
					got := decodePages(t, layout, pageSize, buildPages(t, layout, pageSize, want))
					for i := range want {
						want[i].payload += "\x00\x00\x00"[:-len(want[i].payload)&3]
					}
					require.Equal(t, want, got)
				})
			}
		}
	}
}

func TestOnlyALeapNeedsANewPage(t *testing.T) {
	b := ringbuf.NewBuilder(little64, 4096)
	require.True(t, b.Add(1<<40, nil))
	assert.True(t, b.Add(1<<41, nil), "a time extend")
	assert.True(t, b.Add(5, nil), "an absolute time")
	assert.False(t, b.Add(1<<60, nil), "more than 59 bits")
	assert.False(t, b.Add(6, make([]byte, 4096)), "no room")
	assert.Equal(t, []event{{time: 1 << 40}, {time: 1 << 41}, {time: 5}}, decodePages(t, little64, 4096, b.Flush(nil)))
}

// randomEvents favours the steps and sizes at which the encoding changes.
func randomEvents(random *rand.Rand, largest int) []event {
	events, now := make([]event, 600), random.Uint64()
	for i := range events {
		steps := []uint64{
			0, 1, random.Uint64N(1000), random.Uint64N(1 << 27), 1<<27 - 1, 1 << 27, random.Uint64N(1 << 45),
			1<<59 - 1, 1 << 59, -random.Uint64N(1000), -random.Uint64N(1 << 59),
		}
		sizes := []int{0, 1, 4, random.IntN(112), 112, 113, random.IntN(largest), largest}
		now += steps[random.IntN(len(steps))]
		events[i] = event{time: now, payload: string(bytes.Repeat([]byte{byte(random.Uint32())}, sizes[random.IntN(len(sizes))]))}
		if events[i].lost = random.IntN(30) == 0; events[i].lost && random.IntN(2) == 0 {
			events[i].lostCount = uint64(random.Uint32())
		}
	}
	return events
}

func buildPages(t *testing.T, layout ringbuf.Layout, pageSize int, events []event) (pages []byte) {
	t.Helper()
	b := ringbuf.NewBuilder(layout, pageSize)
	for _, e := range events {
		if e.lost {
			if !b.Empty() {
				pages = b.Flush(pages)
			}
			b.MarkLost(e.lostCount)
		}
		if !b.Add(e.time, []byte(e.payload)) {
			pages = b.Flush(pages)
			require.True(t, b.Add(e.time, []byte(e.payload)))
		}
	}
	return b.Flush(pages)
}

func decodePages(t *testing.T, layout ringbuf.Layout, pageSize int, pages []byte) (events []event) {
	t.Helper()
	require.Zero(t, len(pages)%pageSize)
	var page ringbuf.Page
	for data := range slices.Chunk(pages, pageSize) {
		require.NoError(t, layout.Decode(data, &page))
		events = append(events, eventsOf(data, &page)...)
	}
	return events
}

func eventsOf(data []byte, page *ringbuf.Page) (events []event) {
	for _, record := range page.Records {
		events = append(events, event{time: record.Time, payload: string(data[record.Offset:][:record.Size])})
	}
	if len(events) > 0 {
		events[0].lost, events[0].lostCount = page.Lost, page.LostCount
	}
	return events
}
