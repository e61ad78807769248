package sched

import (
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

const (
	switchEvent  = "sched_switch"
	wakeupEvent  = "sched_wakeup"
	newEvent     = "sched_wakeup_new"
	wakingEvent  = "sched_waking"
	migrateEvent = "sched_migrate_task"
	lossEvent    = "lost_events"
	wakeEvents   = wakeupEvent + " " + newEvent + " " + wakingEvent
)

// fields reads the scheduler's events. LTTng says tid for pid.
type fields struct {
	prev, next, prevState      *plugins.Field
	prevPriority, nextPriority *plugins.Field
	// tid is there only in LTTng's switches.
	tid *plugins.Field
	// The wake-ups are told apart so that each field is read from one type.
	woken, target, waking *plugins.Field
	destination           *plugins.Field
	// states remembers what each number in prev_state means.
	states smallTable[state]
}

func newFields() *fields {
	return &fields{
		prev: plugins.NewField("prev_pid", "prev_tid"), next: plugins.NewField("next_pid", "next_tid"),
		prevPriority: plugins.NewField("prev_prio"), nextPriority: plugins.NewField("next_prio"), tid: plugins.NewField("next_tid"),
		prevState: plugins.NewField("prev_state"), target: plugins.NewField("target_cpu", "cpu"),
		woken: plugins.NewField("pid", "tid"), waking: plugins.NewField("pid", "tid"), destination: plugins.NewField("dest_cpu"),
	}
}

func pidIn(f *plugins.Field, e *plugins.Event) model.PID { return model.PID(f.Int(e)) }

func pointOf(e *plugins.Event) plugins.Point {
	return plugins.Point{Time: e.Time, CPU: e.CPU, PID: e.PID}
}

// priority returns one of a switch's as the kernel counts it. LTTng counts from -100.
func (f *fields) priority(field *plugins.Field, e *plugins.Event) int {
	if f.tid.Of(e).Kind() != model.KindNone {
		return int(field.Int(e)) + 100
	}
	return int(field.Int(e))
}

// targetOf returns the CPU that a wake-up is for, or -1.
func (f *fields) targetOf(e *plugins.Event) int {
	if value := f.target.Of(e); value.Kind() != model.KindNone {
		return int(value.Int())
	}
	return -1
}

// stateAfter returns what a switch leaves its old task in.
func (f *fields) stateAfter(e *plugins.Event) state {
	value := f.prevState.Of(e)
	if value.Kind() == model.KindText {
		return stateOfLetters(string(value.Bytes()))
	}
	const mostStates = 4096
	if len(f.states.large) >= mostStates {
		clear(f.states.large)
	}
	known := f.states.at(int(value.Int()))
	if *known == unseen {
		// The bits change between kernels, and the letters that the event prints do not.
		_, text, _ := strings.Cut(lastFrom(e.Text(), "prev_state="), "=")
		if letters, _, _ := strings.Cut(text, " "); letters != "" && letters[0] > '9' && letters[0] != '{' {
			*known = stateOfLetters(letters)
		} else {
			*known = stateOfBits(value.Int())
		}
	}
	return *known
}

// lastFrom returns the end of a text from the last place that has a word. A task's
// name can hold anything, but is too short to hide a word and the rest of the text.
func lastFrom(text, word string) string {
	if arrow := strings.Index(text, " ==> "); arrow >= 0 && strings.Contains(text[:arrow], word) {
		text = text[:arrow]
	}
	if at := strings.LastIndex(text, word); at >= 0 {
		return text[at:]
	}
	return ""
}

func stateOfLetters(letters string) state {
	switch {
	case strings.HasPrefix(letters, "R"):
		return preempted
	case strings.ContainsAny(letters, "XZx"):
		return gone
	case strings.HasPrefix(letters, "D") && !strings.Contains(letters, "N"):
		return blocked
	default:
		return sleeping
	}
}

// stateOfBits relies only on the bits that every kernel agrees on.
func stateOfBits(bits int64) state {
	const uninterruptible, dead, noLoad = 0x2, 0x30, 0x400
	switch {
	case bits&0xff == 0:
		return preempted
	case bits&dead != 0:
		return gone
	case bits&uninterruptible != 0 && bits&noLoad == 0:
		return blocked
	default:
		return sleeping
	}
}

// smallTable maps numbers that are nearly always small. A map alone would cost as
// much as the rest of an event's handling.
type smallTable[Value any] struct {
	small [512]Value
	large map[int]*Value
}

func (t *smallTable[Value]) at(number int) *Value {
	if uint(number) < uint(len(t.small)) {
		return &t.small[number]
	}
	if t.large == nil {
		t.large = map[int]*Value{}
	}
	if t.large[number] == nil {
		t.large[number] = new(Value)
	}
	return t.large[number]
}
