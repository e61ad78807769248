package recorder

import (
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/tracefs"
	"github.com/tracefin/tracefin/loader/capture/tracefs/tracefstest"
	"github.com/tracefin/tracefin/loader/ringbuf"
)

// bench is a made-up machine, and a sink that keeps what is recorded from it.
type bench struct {
	host
	t        *testing.T
	kernel   *tracefstest.Kernel
	snapshot chan struct{}
	stop     func()
	// onStatus is called with each status, and by default stops.
	onStatus func(capture.Status) error

	buffers       []capture.Buffer
	events        []uint32
	lost, written uint32
	last          capture.Status
	tables        map[capture.Table]string
	said          string
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, kernel: tracefstest.New(), snapshot: make(chan struct{}, 1), tables: map[capture.Table]string{}}
	b.host = host{tracefs.Top(b.kernel), t.TempDir()}
	b.onStatus = func(capture.Status) error { b.stop(); return nil }
	b.put("proc/kallsyms", "ffff0010 T schedule\n")
	return b
}

func (b *bench) put(name, text string) {
	require.NoError(b.t, os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
	require.NoError(b.t, os.WriteFile(b.path(name), []byte(text), 0o644))
}

func (b *bench) run(setup capture.Setup) error {
	ctx, stop := context.WithCancel(b.t.Context())
	defer stop()
	b.stop = stop
	return b.record(ctx, setup, Control{Snapshot: b.snapshot}, b, 200*time.Millisecond)
}

// runCleanly also checks that the machine is left as it was found.
func (b *bench) runCleanly(setup capture.Setup) error {
	before, _ := b.kernel.State()
	err := b.run(setup)
	after, open := b.kernel.State()
	assert.Equal(b.t, before, after)
	assert.Zero(b.t, open)
	assert.NoFileExists(b.t, b.path(undoLogPath))
	return err
}

func (b *bench) instance() string {
	names, _ := b.top.List("instances")
	return "instances/" + names[0]
}

func (b *bench) setting(name string) string {
	text, _ := b.top.Read(name)
	return text
}

// emit writes numbered events, 102 to a page.
func (b *bench) emit(n int) {
	for ring := b.kernel.Ring(b.instance()); n > 0; n-- {
		b.written++
		ring.Write(binary.LittleEndian.AppendUint32(make([]byte, 32), b.written))
	}
}

func (b *bench) Begin(_ capture.Machine, buffers []capture.Buffer) error {
	b.buffers = buffers
	return nil
}

func (b *bench) Pages(buffer, cpu int, pages []byte) error {
	return pageSink{size: tracefstest.PageSize, take: b.takePage}.Pages(buffer, cpu, pages)
}

func (b *bench) takePage(_ int, data []byte) error {
	var page ringbuf.Page
	err := tracefs.OwnLayout().Decode(data, &page)
	b.lost += uint32(page.LostCount)
	for _, record := range page.Records {
		b.events = append(b.events, binary.LittleEndian.Uint32(data[record.Offset+32:]))
	}
	return err
}

func (b *bench) Table(table capture.Table, text []byte) error {
	b.tables[table] += string(text)
	return nil
}

func (b *bench) Status(status capture.Status) error {
	b.last = status
	return b.onStatus(status)
}

func (b *bench) Text(_ int, lines []byte) error { return b.Note(string(lines)) }

func (b *bench) Output(text []byte) error { return b.Note(string(text)) }

func (b *bench) Note(text string) error {
	b.said += text
	return nil
}

func picking(events ...capture.Event) capture.Setup {
	return capture.Setup{Instances: []capture.Instance{{Events: events}}}
}

func plain() capture.Setup { return picking(capture.Event{Name: "sched"}) }

// elaborate needs the top buffer and an instance.
func elaborate() capture.Setup {
	return capture.Setup{Clock: "mono", CPUs: []int{0}, Instances: []capture.Instance{
		{Tracer: "function_graph", Functions: []string{"vfs_*", "schedule"}, Events: []capture.Event{{Name: "sched_switch", Filter: "pid == 1"}}},
		{Name: "more", Events: []capture.Event{{Name: "irq:*"}, {Name: "sched_wakeup", Filter: "pid < 2"}, {Name: "*:sched_w*", Filter: "pid > 5"}}},
	}}
}
