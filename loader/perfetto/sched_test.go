package perfetto_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracefin/tracefin/model"
)

// cpuWriter makes up one CPU's events, and what should be shown of them.
type cpuWriter struct {
	cpu, time int
	// running is who has the CPU, and known says whether a reader can know it.
	running int
	name    string
	known   bool
	want    []shown
}

func (w *cpuWriter) shownPID() model.PID {
	if w.known {
		return model.PID(w.running)
	}
	return model.NoPID
}

func (w *cpuWriter) show(pid model.PID, name, format string, args ...any) {
	w.want = append(w.want, shown{model.Time(w.time), w.cpu, pid, name, fmt.Sprintf(format, args...)})
}

// bundle returns a bundle, and the markers that a second writer has of the same time.
func (w *cpuWriter) bundle(random *rand.Rand, events int, lost bool) (own, others []byte) {
	var full, markers, comms [][]byte
	var columns [13][]int
	var lastSwitch, lastWaking int
	add := func(first int, values ...int) {
		for i, value := range values {
			columns[first+i] = append(columns[first+i], value)
		}
	}
	for i := range events {
		if w.time += 1 + random.IntN(1000); lost && i == 0 {
			w.known = false
			w.show(model.NoPID, "ftrace:lost_events", "an unknown number of events lost")
			full = append(full, num(3, 1))
		}
		pid := 1 + random.IntN(5000)
		name := fmt.Sprint("task", pid)
		switch kind := random.IntN(20); {
		case kind < 6:
			previous := "prev_pid=-1"
			if w.known {
				previous = fmt.Sprintf("prev_comm=%s prev_pid=%d prev_prio=%d", w.name, w.running, w.running%140)
			}
			w.show(w.shownPID(), "sched:sched_switch", "%s prev_state=D ==> next_comm=%s next_pid=%d next_prio=%d", previous, name, pid, pid%140)
			add(1, w.time-lastSwitch, 2, pid, pid%140)
			add(6, len(comms))
			comms, lastSwitch, w.running, w.name, w.known = append(comms, text(5, name)), w.time, pid, name, true
		case kind < 12:
			w.show(w.shownPID(), "sched:sched_waking", "comm=%s pid=%d prio=-1 target_cpu=003", name, pid)
			add(7, w.time-lastWaking, pid, 3, -1, len(comms))
			comms, lastWaking = append(comms, text(5, name)), w.time
		case kind == 12 && w.known:
			w.show(w.shownPID(), "task:task_rename", "pid=%d oldcomm=%s newcomm=%s", w.running, w.name, name)
			full, w.name = append(full, event(w.time, w.running, msg(236, num(1, w.running), text(2, w.name), text(3, name)))), name
		case kind == 13 && i > 0:
			w.show(model.PID(w.running), "ftrace:print", "%s", name)
			markers = append(markers, marker(w.time, w.running, name))
		default:
			w.show(model.PID(w.running), "power:cpu_idle", "state=%d cpu_id=%d", pid, w.cpu)
			full = append(full, padded(2, num(1, w.time), num(2, w.running), padded(13, num(1, pid), num(2, w.cpu))))
		}
	}
	for number, column := range columns {
		if len(column) > 0 {
			comms = append(comms, packed(protowire.Number(number), column...))
		}
	}
	return packet(2, bundle(w.cpu, slices.Concat(full...), msg(4, comms...))), packet(3, bundle(w.cpu, markers...))
}

func madeUpTrace(seed uint64, bundles, maxEvents int) (packets [][]byte, want []shown) {
	random := rand.New(rand.NewPCG(seed, 0))
	writers := []*cpuWriter{{cpu: 0}, {cpu: 1, time: 1 << 40}, {cpu: 5}}
	var late [][]byte
	for range bundles {
		own, others := writers[random.IntN(len(writers))].bundle(random, 1+random.IntN(maxEvents), random.IntN(15) == 0)
		if packets, late = append(packets, own), append(late, others); random.IntN(30) == 0 {
			packets, late = append(packets, late...), nil
		}
	}
	for _, w := range writers {
		want = append(want, w.want...)
	}
	slices.SortStableFunc(want, func(a, b shown) int { return cmp.Compare(a.Time, b.Time) })
	return append(packets, late...), want
}

func TestCompactEventsAreMergedAndCompleted(t *testing.T) {
	for seed, c := range []struct{ bundles, maxEvents int }{{5000, 4}, {600, 400}, {20, 6000}, {4, 60_000}} {
		packets, want := madeUpTrace(uint64(seed), c.bundles, c.maxEvents)
		r := read(t, packets...)
		require.Empty(t, r.faults())
		require.Len(t, r.rows, len(want))
		for i := range want {
			if want[i] != r.rows[i] {
				require.Equal(t, want[i], r.rows[i], "row %d of %v", i, c)
			}
		}
		blocks := 0
		for _, cpu := range r.Streams()[0].CPUs {
			blocks += cpu.Source.Blocks()
		}
		assert.Less(t, len(want)/blocks, 8000, "events a block, of %v", c)
	}
}

func TestCompressedPacketsReadAsPlainOnes(t *testing.T) {
	packets, want := madeUpTrace(7, 60, 100)
	var mixed []byte
	for i, some := range slices.Collect(slices.Chunk(packets, 7)) {
		plain := slices.Concat(some...)
		mixed = append(mixed, [][]byte{plain, deflated(plain), msg(1, msg(133, zstd.EncodeTo(nil, plain))), deflated(deflated(plain))}[i%4]...)
	}
	assert.Equal(t, want, read(t, mixed).rows)

	r := read(t, mixed, deflated(deflated(deflated(packets[0]))))
	assert.Equal(t, want, r.rows)
	assert.ErrorContains(t, r.Damage()[0], "it is compressed over the limit of 2 times")

	_, err := tryRead(t, deflated(deflated(make([]byte, 80<<20))))
	assert.ErrorContains(t, err, "over the limit of 64 MiB plus 200 times")
}

func TestStatesAreNamedByTheKernelsRelease(t *testing.T) {
	for _, c := range []struct {
		release string
		states  []int
		want    []string
	}{
		{"5.10.43-android12", []int{0, 1, 2, 0x80, 0x100, 0x20}, []string{"R", "S", "D", "I", "R+", "Z"}},
		{"4.9.1", []int{0x1000, 0x82, 0x40}, []string{"R+", "D|K", "x"}},
		{"4.4.0", []int{0x800, 0x402}, []string{"R+", "D|N"}},
		{"3.18.31", []int{0x400}, []string{"R+"}},
		{"", []int{0x402, 0x2001, 0x102, 0x80, 0x200}, []string{"I", "S", "D", "X", "W"}},
	} {
		zeros := make([]int, len(c.states))
		r := read(t, packet(2, bundle(0, msg(4, text(5, "a"), packed(1, zeros...), packed(2, c.states...), packed(3, zeros...), packed(4, zeros...), packed(6, zeros...)))), release(c.release))
		var got []string
		for _, e := range r.events {
			got = append(got, nameOf(e, "prev_state"))
		}
		assert.Equal(t, c.want, got, c.release)
	}
}

func TestWakingFlags(t *testing.T) {
	flagsOf := func(flags ...[]byte) (all []string) {
		// The pids are not packed, which a reader must accept.
		columns := slices.Concat(text(5, "a"), packed(7, 1, 1, 1), num(8, 5), num(8, 6), num(8, 7), packed(9, 0, 0, 0), packed(10, 1, 1, 1), packed(11, 0, 0, 0))
		for _, e := range read(t, packet(2, bundle(0, msg(4, columns, slices.Concat(flags...))))).events {
			all = append(all, e.Flags())
		}
		return all
	}
	assert.Equal(t, []string{"d..", "d.h", "dns"}, flagsOf(packed(12, 0x01, 0x09, 0x15)))
	assert.Equal(t, []string{"", "", ""}, flagsOf())
	assert.Equal(t, []string{"", "", ""}, flagsOf(packed(12, 0, 0, 0)), "a kernel wakes with interrupts off, so these tell nothing")
}
