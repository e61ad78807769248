package ftracetext

import (
	"bytes"
	"regexp"

	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
	"github.com/tracefin/tracefin/model"
)

// These bound the open calls that are remembered. One that is not has an exit with no name.
const (
	maxDepth  = 256
	maxStacks = 1 << 14
)

// stackKey names a task. The idle task and an unknown one are one for each CPU.
type stackKey struct {
	pid  model.PID
	lane *lane
}

// frame is a call that has not returned. Its function is "" if no line has named it.
type frame struct {
	function string
	entered  model.Time
}

func keyOf(pid model.PID, in *lane) stackKey {
	if pid > model.Idle {
		return stackKey{pid: pid}
	}
	return stackKey{pid, in}
}

func (c *call) event(hasCaller bool) textevent.Call {
	return textevent.Call{
		Exit: !c.enters, Function: c.function, Depth: c.depth, Parameters: c.parameters, Caller: c.caller,
		HasCaller: hasCaller || len(c.caller) > 0, Result: c.result, Span: model.NoTime(),
	}
}

// prepareEntry appends the payload of a line that enters a function. An exit's depends on other lines.
func (p *preparedLine) prepareEntry(types *textevent.Table, space []byte) []byte {
	l := &p.line
	if c, isCall := parseCall(l.body); isCall && c.enters {
		start := len(space)
		space = appendCallText(space, l.duration, l.body)
		text := len(space)
		p.entryType, space = types.AppendCall(space, l.flags, space[start:], c.event(false))
		p.payload = space[text:]
	}
	return space
}

// addCall adds a function's entry, its exit, or both. hasCaller is set if the line names the event that has one.
func (r *reader) addCall(p *preparedLine, in *lane, c call, hasCaller bool) {
	l, event := &p.line, c.event(hasCaller)
	duration, timed := parseDuration(l.duration)
	if l.timing == untimed && c.depth == 0 && c.enters {
		// Lines are in order of time, which keeps the CPUs' estimates together.
		l.time = max(l.time, r.latest)
	}
	if !c.exits {
		r.push(keyOf(l.pid, in), c, l.time)
	} else if !c.enters {
		opened := r.pop(keyOf(l.pid, in), c.depth, l.time)
		if len(c.function) == 0 {
			event.Function = []byte(opened.function)
		}
		if l.timing == untimed {
			l.time = max(l.time, opened.entered.Add(duration))
		}
		if timed {
			event.Span = model.Span{First: l.time - duration, Last: l.time}
		}
	}
	callType, payload := p.entryType, p.payload
	if callType == nil {
		r.text = appendCallText(r.text[:0], l.duration, l.body)
		callType, r.payload = r.types.AppendCall(r.payload[:0], l.flags, r.text, event)
		payload = r.payload
	}
	r.addEvent(in, callType, record{time: l.time, pid: l.pid, payload: payload, offset: r.line.offset})
	if !c.enters || !c.exits {
		return
	}
	end := l.time.Add(duration)
	if event.Exit = true; timed {
		event.Span = model.Span{First: l.time, Last: end}
	}
	r.text = append(append(append(appendCallText(r.text[:0], l.duration, l.body[:2*c.depth]), "} /* "...), c.function...), " */"...)
	callType, payload = r.types.AppendCall(in.leafExit.payload[:0], l.flags, r.text, event)
	callType.Learn(payload)
	in.leafExit = record{time: end, pid: l.pid, index: callType.Index, payload: payload, offset: r.line.offset}
	in.hasLeafExit, in.estimate = true, end
}

// appendCallText keeps the indentation, which shows the depth, where a duration leads it.
func appendCallText(dst, duration, body []byte) []byte {
	if len(duration) > 0 {
		dst = append(append(dst, duration...), " | "...)
	}
	return append(dst, body...)
}

func (r *reader) push(key stackKey, c call, at model.Time) {
	if stack, ok := r.stackBelow(key, c.depth, at); ok {
		r.stacks[key] = append(stack, frame{string(c.function), at})
	}
}

// pop ends a call. With a threshold only exits are printed, so a call that had no
// line of its own is taken to start with the first one within it, or else now.
func (r *reader) pop(key stackKey, depth int, now model.Time) frame {
	opened := frame{entered: now}
	if stack := r.stacks[key]; depth < len(stack) {
		opened = stack[depth]
	}
	if stack, ok := r.stackBelow(key, depth, opened.entered); ok && depth > 0 {
		r.stacks[key] = stack
	} else if ok {
		delete(r.stacks, key)
	}
	return opened
}

// stackBelow returns the calls around one at a depth, or false if there is no room
// for them. Those that no line has shown are entered at the given time.
func (r *reader) stackBelow(key stackKey, depth int, at model.Time) ([]frame, bool) {
	stack, known := r.stacks[key]
	if depth >= maxDepth || !known && len(r.stacks) == maxStacks {
		return nil, false
	}
	for len(stack) < depth {
		stack = append(stack, frame{entered: at})
	}
	return stack[:depth], true
}

var (
	taskChange = regexp.MustCompile(`^ *(\d+)\) +(.*-\d+) +=> +(.*-\d+)$`)
	// Arrows frame an interrupt, whose calls have lines of their own.
	interruptArrow = regexp.MustCompile(`^[ \d.|us]*\d\) .*(?:={10}>|<={10})(?: \|)?$`)
)

// readGraphFrame reads the lines of the graph layout that are not events.
func (r *reader) readGraphFrame(text []byte) bool {
	// A stack's frames have arrows too, and must not get as far as the expressions.
	if c := cursor(text); c.spaces() == len(text) || !isDigit(c[0]) || !bytes.Contains(text, []byte("=")) {
		return false
	}
	match := taskChange.FindSubmatch(text)
	if match == nil {
		return interruptArrow.Match(text)
	}
	number := cursor(match[1])
	cpu, ok := number.cpu()
	oldComm, old, oldOK := parseTask(match[2])
	nextComm, next, nextOK := parseTask(match[3])
	in := r.laneOf(nil, cpu)
	if !ok || !oldOK || !nextOK || in == nil {
		return false
	}
	r.flush()
	r.names.sawCut(old, oldComm)
	r.names.sawCut(next, nextComm)
	if in.running == model.NoPID {
		// The first change of task tells whose the lines above it are.
		in.firstTask = old
		if stack, open := r.stacks[keyOf(model.NoPID, in)]; open {
			r.stacks[keyOf(old, in)] = stack
			delete(r.stacks, keyOf(model.NoPID, in))
		}
	}
	in.running = next
	return true
}
