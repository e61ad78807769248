package tracedat

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt"
	"github.com/tracefin/tracefin/loader/symbols"
	"github.com/tracefin/tracefin/model"
)

// maxSearched is how many of a process's latest mappings are searched. A recorder follows fewer at a time.
const maxSearched = 2048

// userCode tells which file's code lay at a user address.
type userCode struct {
	processes map[model.PID]model.PID
	// mappings is by tgid, in order of time.
	mappings map[model.PID][]Mapping
}

// nameUserFrames makes the user stacks among some types tell their files, and returns
// what finds their functions. That is nil for a machine with no mappings.
func nameUserFrames(machine Metadata, types []*model.EventType) model.Symbolizer {
	if len(machine.Mappings) == 0 {
		return nil
	}
	code := &userCode{machine.Processes, map[model.PID][]Mapping{}}
	for _, m := range slices.SortedStableFunc(slices.Values(machine.Mappings), func(a, b Mapping) int { return cmp.Compare(a.Since, b.Since) }) {
		code.mappings[m.TGID] = append(code.mappings[m.TGID], m)
	}
	for _, t := range types {
		if format, ok := FormatOf(t); ok && t.Name == "user_stack" {
			t.Decoder = userStack{format, code}
		}
	}
	config := symbols.Config{Locate: code.locate}
	if words := strings.Fields(machine.Uname); len(words) > 1 {
		config.Host = words[1]
	}
	return symbols.New(config)
}

func (c *userCode) locate(pid model.PID, t model.Time, address uint64) model.Frame {
	frame, tgid := model.Frame{Address: address}, cmp.Or(c.processes[pid], pid)
	all := c.mappings[tgid]
	end := sort.Search(len(all), func(i int) bool { return all[i].Since > t })
	for i := end - 1; i >= max(end-maxSearched, 0); i-- {
		if m := &all[i]; m.Start <= address && address < m.End {
			if frame.Module, frame.Offset, frame.BuildID = string(m.Path), address-m.Start+m.Offset, m.BuildID; frame.Module == "//anon" {
				frame.Module, frame.Offset = symbols.PerfMap(tgid), address
			}
			break
		}
	}
	return frame
}

// userStack is the format of user_stack, with each frame's file.
type userStack struct {
	*eventfmt.Format
	code *userCode
}

// AppendStack implements [model.StackDecoder].
func (s userStack) AppendStack(dst []model.Frame, event *model.Event) []model.Frame {
	first := len(dst)
	dst = s.Format.AppendStack(dst, event)
	for i := first; i < len(dst); i++ {
		frame := s.code.locate(event.PID, event.Time, dst[i].Address)
		frame.Caller = dst[i].Caller
		dst[i] = frame
	}
	return dst
}

// FormatOf returns the format of one of a file's types, if it has one.
func FormatOf(t *model.EventType) (format *eventfmt.Format, ok bool) {
	if stack, isStack := t.Decoder.(userStack); isStack {
		return stack.Format, true
	}
	format, ok = t.Decoder.(*eventfmt.Format)
	return format, ok
}
