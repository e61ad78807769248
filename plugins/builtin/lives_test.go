package builtin_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

func switchLine(at, cpu, prev int, state string, next int) string {
	return fmt.Sprintf("%d %d %d sched_switch prev_pid=%[3]d prev_state=%s next_pid=%d", at, cpu, prev, state, next)
}

func analyseAll(t *testing.T, streams ...*stream.Stream) []*tables.Set {
	sets, err := engine.Analyse(t.Context(), stream.NewView(streams, stream.Options{}), nil)
	require.NoError(t, err)
	return sets
}

func livesOf(t *testing.T, set *tables.Set, pid model.PID) (lives [][2]model.Time) {
	for _, life := range rowsOf(t, set, tables.Threads, tables.ThreadOf) {
		if life.PID == pid {
			lives = append(lives, [2]model.Time{life.Start, life.End})
		}
	}
	return lives
}

func slicesOf(t *testing.T, set *tables.Set) (all []string) {
	for _, s := range rowsOf(t, set, tables.Slices, tables.SliceOf) {
		all = append(all, fmt.Sprint(set.Text(s.Name), " ", s.PID, " ", s.Start, "-", s.End))
	}
	return all
}

func TestATaskIsOneLifeOfAPid(t *testing.T) {
	const end = "99 0 0 other"
	for name, test := range map[string]struct {
		lines []string
		want  [][2]model.Time
	}{
		"a death, and a fork": {
			[]string{switchLine(1, 0, 0, "R", 5), switchLine(10, 0, 5, "X", 1), "20 0 1 sched_process_fork child_pid=5", switchLine(30, 0, 1, "S", 0), end},
			[][2]model.Time{{1, 10}, {20, 99}},
		},
		"a death before Linux 4.14": {[]string{switchLine(1, 0, 0, "R", 5), "5 0 5 sched_process_exit pid=5", switchLine(10, 0, 5, "64", 0), end}, [][2]model.Time{{1, 10}}},
		"no sleep after that death": {
			[]string{switchLine(1, 0, 0, "R", 5), "5 0 5 sched_process_exit pid=5", switchLine(10, 0, 5, "64", 0), switchLine(20, 0, 0, "R", 5), end},
			[][2]model.Time{{1, 10}, {20, 99}},
		},
		"the same number, parked": {[]string{switchLine(1, 0, 0, "R", 5), switchLine(10, 0, 5, "64", 0), end}, [][2]model.Time{{1, 99}}},
		"a death that is missing": {
			[]string{switchLine(1, 0, 0, "R", 5), switchLine(10, 0, 5, "S", 0), "20 0 0 sched_wakeup_new pid=5 target_cpu=0", end},
			[][2]model.Time{{1, 10}, {20, 99}},
		},
	} {
		assert.Equal(t, test.want, livesOf(t, analyse(t, testtext.Stream(t, test.lines...)), 5), name)
	}
}

func TestAnExecFromAThreadReturnsUnderTheProcesssPid(t *testing.T) {
	set := analyse(t, testtext.Stream(t,
		switchLine(1, 0, 0, "R", 100), switchLine(2, 1, 0, "R", 101), "3 1 101 sys_enter_execve", switchLine(4, 0, 100, "Z", 0),
		"5 1 100 page_fault", "6 1 100 sched_process_exec pid=100 old_pid=101", "7 1 100 sys_exit_execve ret=0", switchLine(9, 1, 100, "S", 0)))
	assert.Equal(t, []string{"execve 100 3-7"}, slicesOf(t, set))
	assert.Equal(t, [][2]model.Time{{2, 5}}, livesOf(t, set, 101))
	assert.Equal(t, [][2]model.Time{{1, 4}, {5, 9}}, livesOf(t, set, 100))
	assert.Zero(t, set.Tables[tables.Gaps].Len())
}

func TestAnInstanceWithNoSwitchesHasItsMachinesTasks(t *testing.T) {
	switches := testtext.Stream(t, switchLine(1, 0, 0, "R", 5), switchLine(10, 0, 5, "X", 0), switchLine(20, 0, 0, "R", 5), switchLine(40, 0, 5, "S", 0))
	markers := testtext.Stream(t, "2 0 5 print buf=B|5|never ended", "22 0 5 print buf=E", "23 0 5 print buf=B|5|whole", "30 0 5 print buf=E")
	markers.Name, markers.Tasks = "markers", switches.Tasks
	sets := analyseAll(t, markers, switches)
	assert.Equal(t, []string{"whole 5 23-30"}, slicesOf(t, sets[0]), "no slice joins two lives")
	assert.Empty(t, livesOf(t, sets[0], 5), "a life is listed once")
	assert.Len(t, livesOf(t, sets[1], 5), 2)
}

func TestAnEndClosesOnlyTheSliceThatItNames(t *testing.T) {
	const says = " 0 5 print buf="
	set := analyse(t, testtext.Stream(t, "1"+says+"B|5|commit", "2"+says+"E|5|power_on", "9"+says+"E|5|commit"))
	assert.Equal(t, []string{"commit 5 1-9"}, slicesOf(t, set))
}

func TestAGraphWithAThresholdHasWholeCalls(t *testing.T) {
	const exit = " 0 5 funcgraph_exit func="
	set := analyse(t, testtext.Stream(t, "50"+exit+"inner depth=1 calltime=30 rettime=50", "60"+exit+"outer depth=0 calltime=10 rettime=60"))
	assert.Equal(t, []string{"outer 5 10-60", "inner 5 30-50"}, slicesOf(t, set))
	assert.EqualValues(t, 20, rowsOf(t, set, tables.Slices, tables.SliceOf)[0].Inner)
}

func TestAnEstimatedClockGivesNoLatencies(t *testing.T) {
	s := testtext.Stream(t, "1 0 0 sched_wakeup pid=5 target_cpu=0", switchLine(9, 0, 0, "R", 5))
	assert.EqualValues(t, 1, analyse(t, s).Tables[tables.Waits].Len())
	s.Omits.Times = true
	assert.Zero(t, analyse(t, s).Tables[tables.Waits].Len())
}
