package builtin_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/plugins/internal/lookup"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/tables"
)

func waitsOf(t *testing.T, set *tables.Set) (all []string) {
	for _, w := range rowsOf(t, set, tables.Waits, tables.WaitOf) {
		all = append(all, fmt.Sprint(w.Woken, "-", w.Ran))
	}
	return all
}

func statesOf(t *testing.T, set *tables.Set) (all []tables.State) {
	for _, s := range rowsOf(t, set, tables.States, tables.StateOf) {
		if s.PID == 5 {
			all = append(all, s.State)
		}
	}
	return all
}

func TestASecondWakeupShowsThatTheTaskRanUnseen(t *testing.T) {
	const wakeup = " 0 7 sched_wakeup pid=5 target_cpu=0"
	set := analyse(t, testtext.Stream(t, switchLine(1, 0, 0, "R", 7), "10"+wakeup, "50"+wakeup, switchLine(60, 0, 7, "S", 5), "70 0 5 other"))
	assert.Equal(t, []string{"50-60"}, waitsOf(t, set))
	assert.Equal(t, []tables.State{tables.Unknown, tables.Runnable, tables.Running}, statesOf(t, set))
	assert.EqualValues(t, 1, set.Tables[tables.Gaps].Len())
}

func TestAWakingBeforeTheSwitchOutEndsThatSleep(t *testing.T) {
	set := analyse(t, testtext.Stream(t, switchLine(1, 0, 0, "R", 5), "9 1 7 sched_waking pid=5 target_cpu=0",
		switchLine(10, 0, 5, "S", 0), switchLine(30, 0, 0, "R", 5)))
	assert.Equal(t, []string{"10-30"}, waitsOf(t, set))
	for _, wait := range rowsOf(t, set, tables.Waits, tables.WaitOf) {
		assert.EqualValues(t, 7, wait.Waker.PID)
	}
}

func TestAMoveThatTheTraceLacksSpoilsAWait(t *testing.T) {
	waits := func(moved int) []string {
		return waitsOf(t, analyse(t, testtext.Stream(t, "10 0 0 sched_wakeup pid=5 target_cpu=0",
			fmt.Sprintf("20 0 0 sched_migrate_task pid=%d orig_cpu=0 dest_cpu=1", moved), switchLine(30, 1, 0, "R", 5))))
	}
	assert.Equal(t, []string{"10-30"}, waits(5))
	assert.Empty(t, waits(6))
}

func TestWhatInterruptedAHolderIsUnknownInTheGapOfTheInterruptsInstance(t *testing.T) {
	switches := testtext.Stream(t, switchLine(1, 0, 0, "R", 7), switchLine(90, 0, 7, "S", 0))
	irqs := testtext.Stream(t, "10 0 7 irq_handler_entry irq=1 name=a", "20 0 7 irq_handler_exit irq=1", "50 0 0 lost",
		"50 0 7 irq_handler_entry irq=1 name=a", "60 0 7 irq_handler_exit irq=1")
	irqs.Name, irqs.Tasks = "irqs", switches.Tasks
	var holders []lookup.Holder
	lookup.NewReader(analyseAll(t, switches, irqs)[0]).Turns(0, 5, 70, func(turn *lookup.Turn) { holders = append(holders, turn.Holder) })
	assert.Equal(t, []lookup.Holder{lookup.Task, lookup.IRQ, lookup.Unknown, lookup.IRQ, lookup.Task}, holders)
}
