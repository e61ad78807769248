package perfetto_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/loader/perfetto"
	"github.com/tracefin/tracefin/model"
)

var update = flag.Bool("update", false, "write the fixture again")

func everything() []byte {
	compact, _ := madeUpTrace(1, 6, 12)
	return slices.Concat(release("6.1.0"), variousEvents(), variousTracks(), deflated(slices.Concat(compact[:2]...)), slices.Concat(compact[2:]...), variousSamples())
}

func TestTheFixtureOpensWhole(t *testing.T) {
	const path = "../../testdata/perfetto/synthetic.pftrace"
	if *update {
		require.NoError(t, os.WriteFile(path, everything(), 0o600))
	}
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	r := read(t, stored)
	assert.Equal(t, read(t, everything()).rows, r.rows)
	assert.Len(t, r.Streams(), 3)
	assert.Empty(t, r.faults())
}

// numbered returns packets of one marker each.
func numbered(count int) (packets [][]byte, texts []string) {
	for i := range count {
		texts = append(texts, fmt.Sprint("marker ", i))
		packets = append(packets, packet(2, bundle(i%2, marker(1000+i, 5, texts[i]))))
	}
	return packets, texts
}

func TestACutKeepsEveryWholePacket(t *testing.T) {
	packets, texts := numbered(5)
	for size := 1; size < len(packets[4]); size++ {
		r := read(t, slices.Concat(packets[:4]...), packets[4][:size])
		require.Equal(t, texts[:4], r.texts())
		require.Len(t, r.Damage(), 1)
		require.ErrorContains(t, r.Damage()[0], "the file is cut short within the packet at byte")
	}
}

func TestDamageCostsOnlyItsPacket(t *testing.T) {
	packets, texts := numbered(12)
	start := len(slices.Concat(packets[:5]...))
	for at := range packets[5] {
		for _, value := range []byte{0, 0x0a, 0x7f, 0xff} {
			data := slices.Concat(packets...)
			data[start+at] = value
			r := read(t, data)
			require.Subset(t, r.texts(), slices.Delete(slices.Clone(texts), 5, 6), "byte %d as %#x", at, value)
			if at < 2 && value != packets[5][at] && len(r.rows) < len(texts) {
				require.NotEmpty(t, r.faults(), "byte %d as %#x", at, value)
			}
		}
	}
}

func TestALongHoleIsPassed(t *testing.T) {
	packets, texts := numbered(8)
	for _, filler := range []string{"\x00", "\n", "\n\x7f\n\x05"} {
		before := slices.Concat(packets[:4]...)
		hole := "\x00" + strings.Repeat(filler, 4<<20/len(filler)) + "\x00"
		r := read(t, before, []byte(hole), slices.Concat(packets[4:]...))
		assert.Equal(t, texts, r.texts())
		require.Len(t, r.Damage(), 1)
		assert.EqualError(t, r.Damage()[0], fmt.Sprintf("trace: bytes %d to %d are not packets", len(before), len(before)+len(hole)))
	}
}

func TestWhoRanIsForgottenAtDamage(t *testing.T) {
	switchTo := func(time, pid int) []byte {
		return packet(2, bundle(0, msg(4, text(5, "a"), packed(1, time), packed(2, 0), packed(3, pid), packed(4, 1), packed(6, 0))))
	}
	for name, damage := range map[string][]byte{
		"between packets": {0, 0, 0},
		"in an event":     packet(2, bundle(0, marker(21, 6, "a"), msg(2, []byte{0xff}))),
		"in the columns":  packet(2, bundle(0, marker(21, 6, "a"), msg(4, text(5, "a"), packed(1, 22, 1), packed(2, 0), packed(3, 9, 9), packed(4, 1, 1), packed(6, 0, 0)))),
	} {
		r := read(t, switchTo(10, 5), switchTo(20, 6), damage, switchTo(30, 7), switchTo(40, 8), switchTo(50, 9))
		var pids []model.PID
		for _, row := range r.rows {
			if row.Name == "sched:sched_switch" {
				pids = append(pids, row.PID)
			}
		}
		assert.Equal(t, []model.PID{-1, 5, -1, 7, 8}, pids, name)
		assert.Len(t, r.faults(), 1, name)
	}
}

func TestRecognises(t *testing.T) {
	assert.True(t, perfetto.Recognises(everything()))
	assert.True(t, perfetto.Recognises(packet(1, bundle(0, marker(1, 1, strings.Repeat("a", 5000))))[:4096]))
	for _, other := range []string{"", "\n", "\n{\n  \"schemaVersion\": 1,\n" + strings.Repeat(" ", 200), "\n# tracer: nop\n", "\n\x00#\x00 \x00", "\n\x02\x08\x01"} {
		assert.False(t, perfetto.Recognises([]byte(other)), "%q", other)
	}
}

func TestOpeningCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := loader.OpenBytes(ctx, "trace", everything())
	assert.ErrorIs(t, err, context.Canceled)
}

func FuzzPerfetto(f *testing.F) {
	compact, _ := madeUpTrace(2, 3, 8)
	for _, seed := range [][]byte{everything(), variousEvents(), variousTracks(), variousSamples(), slices.Concat(compact...)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := tryRead(t, append(release("5.4"), data...))
		if err != nil {
			return
		}
		for _, e := range r.events {
			model.AppendRawFields([]byte(e.Flags()), e.Type.Decoder, e.Payload)
			if args := e.Field("args"); e.Type.System == "track" && args.Kind() == model.KindText {
				require.True(t, json.Valid(args.Bytes()), "%s", args)
			}
			e.AppendStack(nil)
		}
		// A decoder accepts any bytes.
		for _, s := range r.Streams() {
			for _, kind := range s.Types {
				model.AppendRawFields(kind.Decoder.AppendFlags(kind.Decoder.AppendText(nil, data), data), kind.Decoder, data)
			}
		}
	})
}
