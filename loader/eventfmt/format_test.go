package eventfmt

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

const switchText = "prev_comm=kworker/2:1 prev_pid=2923 prev_prio=120 prev_state=S ==> next_comm=cyclictest next_pid=31077 next_prio=9"

func TestParse(t *testing.T) {
	format := mustParse(t, littleKernel(), "sched", switchFormat())
	assert.Equal(t, "sched", format.System)
	assert.Equal(t, "sched_switch", format.Name)
	assert.Equal(t, 7, format.ID)
	require.Len(t, format.Fields(), 7)
	assert.Equal(t, model.Field{Name: "prev_comm", Type: "char[16]"}, format.Fields()[0])

	payload := switchRecord(1)
	assert.Equal(t, model.IntValue(2923), format.Value(payload, 1))
	assert.Equal(t, model.Value{}, format.Value(payload, 7))
	assert.Zero(t, testing.AllocsPerRun(5, func() { format.Value(payload, 0) }))

	pid, ok := format.Layout("common_pid")
	require.True(t, ok)
	assert.Equal(t, int64(42), pid.Int(payload))
	_, ok = format.Layout("absent")
	assert.False(t, ok)
}

func TestParseRejects(t *testing.T) {
	for _, text := range []string{"", "ID: 3\n", "name:\nID: 3\n", "name: a\n", "name: a\nID: -1\n", "name: a\nID: 99999999999\n"} {
		_, err := littleKernel().Parse("test", []byte(text))
		assert.Error(t, err, "%q", text)
	}
}

func TestSwitchStates(t *testing.T) {
	format := mustParse(t, littleKernel(), "sched", switchFormat())
	for state, want := range map[uint64]string{0: "R", 1: "S", 0x82: "D|I", 0x100: "R+"} {
		assert.Contains(t, string(format.AppendText(nil, switchRecord(state))), " prev_state="+want+" ==> ")
	}
}

func TestTextFallsBackOnRawFields(t *testing.T) {
	const fields = "field:int wait; offset:8; size:4; signed:1;\nfield:char name[4]; offset:12; size:4; signed:1;"
	for _, printFormat := range []string{`"%u", jiffies_to_msecs(REC->wait)`, `"%d %d", REC->wait`, `"%d", (`, ``} {
		format := mustParse(t, littleKernel(), "test", formatText("event", fields, printFormat))
		assert.Equal(t, "wait=5 name=sda", string(format.AppendText(nil, newRecord().u32(5).text("sda", 4))), printFormat)
	}
}

func TestTextKeepsWhatCameBefore(t *testing.T) {
	format := mustParse(t, littleKernel(), "test", formatText("event", "", `"\n"`))
	assert.Equal(t, "before\n", string(format.AppendText([]byte("before\n"), newRecord())))
}

func TestTablesAreReadOnceAndOnlyIfNeeded(t *testing.T) {
	var reads atomic.Int32
	counted := func(text string) func() []byte {
		return func() []byte {
			reads.Add(1)
			return []byte(text)
		}
	}
	kernel := NewKernel(KernelConfig{LongSize: 8, Kallsyms: counted(testKallsyms), Printk: counted(testPrintk)})
	inParallel := func(format *Format, payload record, want string) {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() { assert.Equal(t, want, string(format.AppendText(nil, payload))) })
		}
		group.Wait()
	}

	inParallel(mustParse(t, kernel, "sched", switchFormat()), switchRecord(1), switchText)
	assert.Zero(t, reads.Load())
	inParallel(mustParse(t, kernel, "ftrace", bprintFormat()), bprintRecord(), "schedule: cpu=3 comm=bash t=1099511627776")
	assert.Equal(t, int32(2), reads.Load())
}
