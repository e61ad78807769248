package perfring

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEventTooLargeForAPageIsALoss(t *testing.T) {
	for longSize, largest := range map[int]int{4: 4072, 8: 4064} {
		r := newRig(t, newWriter(1<<16, false, 0), longSize)
		for n, size := range []int{20, largest + 1, largest, 8192} {
			r.write(numberedRecord(uint64(n), size))
		}
		assert.Equal(t, tally{arrived: 2, lost: 2}, r.stop())
		assert.EqualValues(t, 2, r.lane.ledger.lost())
		assert.EqualValues(t, 4, r.lane.ledger.events())
		assert.Len(t, r.notes.all, 1)
	}
}

func TestTimesAreSortedWithinARoundAndNeverChanged(t *testing.T) {
	r := newRig(t, newWriter(4096, false, 0), 8)
	for _, round := range [][]uint64{{10, 30, 20}, {25, 1 << 40, 1 << 62}} {
		for _, time := range round {
			r.write(sampleRecord(sampleLayout{}, sample{time: time, raw: numbered(time, 20)}))
		}
		r.read()
	}
	var times []uint64
	for _, row := range r.sink.rows {
		assert.Equal(t, numberOf(row.payload), row.time)
		times = append(times, row.time)
	}
	assert.Equal(t, []uint64{10, 20, 30, 25, 1 << 40, 1 << 62}, times)
}

func TestWakeUpBetweenFollowedTasksComesOnce(t *testing.T) {
	for echoing, want := range map[uint16]int{testEventID: 4, testEventID + 1: 6} {
		r := newRig(t, newWriter(4096, false, 0), 8)
		r.lane.layout.hasCounter, r.echoing = true, map[uint16]bool{echoing: true}
		for _, counter := range []uint64{1, 2, 1, 2, 1, 1} {
			r.write(sampleRecord(r.lane.layout, sample{counter: counter, raw: numbered(0, 20)}))
			r.read()
		}
		assert.Len(t, r.sink.rows, want)
		assert.EqualValues(t, want, r.lane.ledger.read-r.lane.ledger.echoes)
	}
}

func TestClockSampleBecomesAnEvent(t *testing.T) {
	r := newRig(t, newWriter(4096, false, 0), 8)
	r.clock = newClockEvent([]Buffer{{Tracepoints: []Tracepoint{{ID: 32767}}}})
	r.lane.layout.hasIP = true
	r.write(sampleRecord(r.lane.layout, sample{time: 5, ip: 0xabcdef, period: 1000, tid: 7, user: true, raw: make([]byte, 4)}))
	r.read()
	require.Len(t, r.sink.rows, 1)
	payload := r.sink.rows[0].payload
	assert.Contains(t, r.clock.format().Text, "ID: 32766\n")
	assert.EqualValues(t, 32766, eventID(payload))
	assert.EqualValues(t, 7, pid(payload))
	assert.Equal(t, native.AppendUint32(native.AppendUint64(native.AppendUint64(nil, 0xabcdef), 1000), 1), payload[8:])
}

func namingRecord(kind uint32, time uint64, name string, ids ...uint32) record {
	var body []byte
	for _, id := range ids {
		body = native.AppendUint32(body, id)
	}
	body = append(append(body, name...), make([]byte, 8-len(name)%8)...)
	return newRecord(kind, 0, native.AppendUint64(body, time))
}

func TestNames(t *testing.T) {
	n := newNames(fstest.MapFS{"10/comm": {Data: []byte("sh\n")}, "20/comm": {Data: []byte("idle\n")}})
	n.find(20)
	n.learn([]record{
		namingRecord(recordComm, 3, "two\nlines", 12, 12),
		namingRecord(recordFork, 2, "", 12, 11, 12, 11),
		namingRecord(recordFork, 1, "", 11, 10, 11, 10),
		namingRecord(recordComm, 5, "late", 13, 13),
	}, nil)
	n.learn([]record{namingRecord(recordFork, 4, "", 13, 10, 13, 10)}, nil)
	for _, tid := range []int32{-1, 0, 11, 12, 13, 14} {
		n.use(tid, tid, 1000+tid)
	}
	assert.Equal(t, "1011 sh\n1012 two lines\n1013 late\n", string(n.table()))
	assert.False(t, n.changed)
	n.learn([]record{namingRecord(recordComm, 6, "ls", 11, 11)}, nil)
	assert.True(t, n.changed)
	assert.Contains(t, string(n.table()), "1011 ls\n")
}

func FuzzRecords(f *testing.F) {
	seed := slices.Concat(numberedRecord(0, 20), lostRecord(3), numberedRecord(4, 140), namingRecord(recordComm, 1, "sh", 1, 1))
	for flags := range byte(32) {
		f.Add([]byte(seed), flags)
	}
	f.Fuzz(func(t *testing.T, data []byte, flags byte) {
		r := newRig(t, newWriter(4096, false, 0), 8)
		r.lane.layout, r.echoing = sampleLayout{hasIP: flags&1 != 0, hasCounter: flags&2 != 0, hasChain: flags&16 != 0}, map[uint16]bool{testEventID: true}
		require.NoError(t, r.convert(r.sink, r.lane, batch{data: data, backward: flags&4 != 0, cut: flags&8 != 0}))
		events := slices.DeleteFunc(r.sink.rows, func(r row) bool { return r.payload == nil })
		ledger := r.lane.ledger
		require.Len(t, events, int(ledger.read-ledger.echoes-ledger.tooLarge))
		r.names.learn(r.records, newMappings(fstest.MapFS{}))
	})
}
