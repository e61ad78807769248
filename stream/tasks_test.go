package stream

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func TestFollowShowsTheSwitchAndNotItsStack(t *testing.T) {
	v := indexed(t, viewOf(&memorySource{blocks: [][]record{{
		{time: 1, kind: switched, pid: 1, next: 2, id: "switch"}, {time: 2, pid: 1, id: "stack"}, {time: 3, pid: 2, id: "own"},
	}}}))
	assert.Equal(t, []string{"top 0 1 1 switch", "top 0 3 2 own"}, written(t, v.Follow(2)))
	switches := indexed(t, v.Select(model.Selection{Events: []string{"switch"}}))
	assert.Equal(t, []string{"top 0 1 1 switch"}, written(t, switches.Follow(2)))
}

func seen(name string, first, last model.Time) commRecord {
	return commRecord{Span: model.Span{First: first, Last: last}, pid: 7, name: name}
}

func TestNamesDoNotDependOnTheOrderOfBlocks(t *testing.T) {
	records := []commRecord{
		seen("bash", 10, 20), seen("ls", 20, 30), // An exec.
		seen("bash", 40, 50), seen("bash", 60, 70), // The pid is used again.
		seen("make", 80, 100), seen("cc", 85, 90), // One CPU's block spans a rename on another.
	}
	want := map[model.Time]string{0: "bash", 19: "bash", 20: "ls", 39: "ls", 40: "bash", 79: "bash", 80: "make", 87: "cc", 100: "make", 999: "make"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		tasks := NewTasks(map[model.PID]string{7: "saved"})
		tasks.learn(records, model.MinTime)
		var cached nameCache
		for at, name := range want {
			require.Equal(t, name, tasks.Name(7, at), "at %d", at)
			require.Equal(t, name, cached.name(tasks, 7, at), "at %d", at)
		}
	}
}

func TestTiedAndAlternatingNamesAreTheSameInAnyOrder(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 1))
		var records []commRecord
		for at := model.Time(0); at < 1000; at += model.Time(random.IntN(4)) {
			records = append(records, seen(pick(random, "sh", "sh", "sh", "sh", "sh", "sh", "cc", "ld"), at, at+model.Time(random.IntN(3))))
		}
		inOrder, shuffled := NewTasks(nil), NewTasks(nil)
		inOrder.learn(records, model.MinTime)
		for len(records) > 0 {
			next := random.IntN(min(len(records), 40))
			shuffled.learn(records[next:next+1], records[0].First)
			records = slices.Delete(records, next, next+1)
		}
		require.Less(t, len(shuffled.learned.get(7).history), len(inOrder.learned.get(7).history))
		for at := range model.Time(1000) {
			require.Equal(t, inOrder.Name(7, at), shuffled.Name(7, at), "seed %d, at %d", seed, at)
		}
	}
}

func TestANameReturnsWithAReusedPID(t *testing.T) {
	named := func(at model.Time, name string) record { return record{time: at, pid: 7, name: name} }
	v := indexed(t, viewOf(
		&memorySource{blocks: [][]record{{named(1, "sh"), named(3, "sh"), named(5, "sh")}}},
		&memorySource{blocks: [][]record{{named(2, "cc"), named(4, "cc")}}},
	))
	var names []string
	for _, row := range v.Rows(0, 5) {
		names = append(names, row.Comm)
	}
	assert.Equal(t, []string{"sh", "cc", "sh", "cc", "sh"}, names)
}

func TestALongHistoryStaysSmall(t *testing.T) {
	tasks := NewTasks(nil)
	for i, name := range []string{"bash", "ls", "bash"} {
		start := model.Time(i) * 10_000
		for at := start; at < start+10_000; at += 10 {
			tasks.learn([]commRecord{seen(name, at, at+5)}, at)
		}
		assert.LessOrEqual(t, len(tasks.learned.get(7).history), 32)
	}
	assert.Equal(t, []string{"bash", "ls", "ls", "bash"}, []string{tasks.Name(7, 9_999), tasks.Name(7, 10_000), tasks.Name(7, 19_999), tasks.Name(7, 20_000)})
}

func TestNamesThatNoEventGives(t *testing.T) {
	tasks := NewTasks(map[model.PID]string{3: "saved"})
	tasks.learn([]commRecord{seen("bash", 1, 2)}, 0)
	assert.Equal(t, []string{"<idle>", "saved", "<...>"}, []string{tasks.Name(0, 0), tasks.Name(3, 0), tasks.Name(4, 0)})
	assert.Equal(t, []model.PID{3, 7}, tasks.PIDs())
	assert.EqualValues(t, 7, tasks.Highest())
}

func TestRowsBearTheNameOfTheirTime(t *testing.T) {
	v := viewOf(&memorySource{blocks: [][]record{
		{{time: 1, pid: 7}, {time: 2, pid: 7, name: "bash"}}, {{time: 3, pid: 7, name: "ls"}, {time: 4, pid: 7}},
	}}).Shift(100)
	var names []byte
	require.NoError(t, v.Write(t.Context(), writerFunc(func(text []byte) (int, error) {
		names = append(names, text...)
		return len(text), nil
	}), func(dst []byte, row *Row) []byte { return append(dst, row.Comm+" "...) }, nil))
	assert.Equal(t, "bash bash ls ls ", string(names))
	rows := indexed(t, v).Rows(1, 2)
	assert.Equal(t, []string{"bash", "ls"}, []string{rows[0].Comm, rows[1].Comm})
	assert.Equal(t, "bash", v.TaskName(v.Streams()[0], 7, 102))
}

func TestAStreamLeftOutStillNamesTheTasks(t *testing.T) {
	top := streamOf("top", &memorySource{blocks: [][]record{{{time: 1, pid: 7, name: "bash"}}}})
	calls := streamOf("calls", &memorySource{blocks: [][]record{{{time: 2, pid: 7, id: "call"}}}})
	calls.Tasks = top.Tasks
	v := NewView([]*Stream{top, calls}, Options{}).Select(model.Selection{Streams: []string{"calls"}})
	assert.Equal(t, []string{"calls 0 2 7 call"}, written(t, v))
	assert.Equal(t, "bash", calls.Tasks.Name(7, 2))
}

func TestAReusedPIDReturnsToItsProcess(t *testing.T) {
	tasks := NewTasks(nil)
	tasks.SetProcess(7, 1, 10)
	tasks.SetProcess(7, 1, 30)
	tasks.SetProcess(7, 2, 20)
	assert.Equal(t, []model.PID{1, 2, 1}, []model.PID{tasks.Process(7, 0), tasks.Process(7, 25), tasks.Process(7, 30)})
}

func TestAChildHasItsNameFromItsBirth(t *testing.T) {
	born := commRecord{Span: model.Span{First: 50, Last: 50}, pid: 7, name: "make", isBirth: true}
	for _, c := range []struct {
		saved   map[model.PID]string
		records []commRecord
		want    []string
	}{
		{map[model.PID]string{7: "saved"}, []commRecord{seen("old", 10, 20), born, seen("cc", 90, 90)}, []string{"old", "make", "cc"}},
		{map[model.PID]string{7: "saved"}, []commRecord{seen("old", 10, 20), born}, []string{"old", "make", "make"}},
		{map[model.PID]string{7: "saved"}, []commRecord{born}, []string{"saved", "saved", "saved"}},
		{nil, []commRecord{born}, []string{"make", "make", "make"}},
	} {
		for range 2 {
			tasks := NewTasks(c.saved)
			tasks.learn(c.records, model.MinTime)
			assert.Equal(t, c.want, []string{tasks.Name(7, 49), tasks.Name(7, 50), tasks.Name(7, 90)})
			slices.Reverse(c.records)
		}
	}
}

func TestAFilterPicksAProcess(t *testing.T) {
	v := viewOf(&memorySource{blocks: [][]record{{
		{time: 1, pid: 7, id: "thread"}, {time: 2, pid: 8, id: "untold"}, {time: 3, pid: 5, id: "leader"}, {time: 20, pid: 7, id: "reused"},
	}}})
	tasks := v.Streams()[0].Tasks
	assert.False(t, tasks.TellsProcesses())
	tasks.SetProcess(5, 5, 0)
	tasks.SetProcess(7, 5, 0)
	tasks.SetProcess(7, 6, 10)
	assert.True(t, tasks.TellsProcesses())
	for text, want := range map[string][]string{
		"tgid == 5":           {"top 0 101 7 thread", "top 0 103 5 leader"},
		"common_tgid != 5":    {"top 0 120 7 reused"},
		"!(common_tgid >= 0)": {"top 0 102 8 untold"},
	} {
		filter, err := model.ParseFilter(text)
		require.NoError(t, err)
		assert.Equal(t, want, written(t, v.Shift(100).Select(model.Selection{Filter: filter})), text)
	}
}
