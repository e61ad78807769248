// Package flame makes profiles from the canonical tables: of CPU samples, of time off the
// CPU, and of function calls. It needs no toolkit. Start with [Build], and arrange the
// [Profile] as a [Tree] to show it. docs/flame.md is the guide.
//
// Naming frames reads files, so nothing that takes a [tables.Set] belongs on the UI thread.
// Every name is text from a trace or from such a file: see [model.Printable].
package flame

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
)

// Kind says what a profile measures.
type Kind string

// The kinds.
const (
	// CPU weighs each sample by its period.
	CPU Kind = "cpu"
	// Wait is the time from a task's switch out to its switch in.
	Wait Kind = "wait"
	// Calls is the time within traced functions.
	Calls Kind = "calls"
)

// Class says what sort of thing a frame is.
type Class uint8

// The classes.
const (
	// Task is a task's name, at the root of its stacks.
	Task Class = iota
	User
	Kernel
	// Unnamed is a run of frames of one module that have no names.
	Unnamed
	// Remark is no code, but says something of the stack, such as "[preempted]".
	Remark
)

// Function is what the frames that are drawn as one have in common.
type Function struct {
	// Module is the base name of its file, or "".
	Name, Module string
	Class        Class
}

// Frame is a place in a function.
type Frame struct {
	Function
	// File and Line are "" and 0 if they are not known.
	File    string
	Line    int
	Inlined bool
}

// Place returns the frame's file and line, or "".
func (f *Frame) Place() string {
	if f.File == "" || f.Line == 0 {
		return f.File
	}
	return f.File + ":" + strconv.Itoa(f.Line)
}

// Where returns what is known of the frame besides its name, as in "mix.c:12, inlined, libmix.so".
func (f *Frame) Where() string {
	facts := []string{f.Place(), "", f.Module, [...]string{Task: "task", Kernel: "kernel", Unnamed: "no symbols", Remark: ""}[f.Class]}
	if f.Inlined {
		facts[1] = "inlined"
	}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", ")
}

// Unit is what a profile's weights count: [Nanoseconds], or else a plural noun such as "cycles".
type Unit string

// The units that are not an event's name.
const (
	Nanoseconds Unit = "nanoseconds"
	Ticks       Unit = "ticks"
	Samples     Unit = "samples"
)

// Format returns a weight for people.
func (u Unit) Format(weight int64) string {
	if u == Nanoseconds {
		return model.Nanoseconds.FormatDuration(model.Time(weight))
	}
	return fmt.Sprintf("%s %s", humanize.Comma(weight), u)
}

// Weight is how much some stacks have.
type Weight struct {
	// Value is in the profile's unit. In a comparison it is the later run's, and Before the earlier one's.
	Value, Before int64
	// Samples counts those behind Value, in a profile of samples.
	Samples int64
}

// Width is what a frame is drawn by. With both runs in it, what only one of them has still shows.
func (w Weight) Width() int64 { return w.Value + w.Before }

func (w *Weight) add(more Weight) {
	w.Value, w.Before, w.Samples = w.Value+more.Value, w.Before+more.Before, w.Samples+more.Samples
}

// Profile is weighed stacks. It never changes, and is safe for concurrent use.
type Profile struct {
	Kind Kind
	Unit Unit
	// Event is what the samples count, and Events lists all that the streams have, that one first.
	Event  string
	Events []string
	Total  Weight
	// Compared is set for the result of [Compare].
	Compared bool
	// Missing lists the modules of the streams for which no symbols have been found so far.
	Missing []string
	// Notes are sentences on what the profile leaves out.
	Notes []string

	trie
	// source is nil in a comparison.
	source *builder
}

// Title says what the profile measures.
func (p *Profile) Title() string {
	switch p.Kind {
	case CPU:
		return "Samples of " + p.Event
	case Wait:
		return "Time off the CPU"
	default:
		return "Time in function calls"
	}
}

// Has reports whether any stack has a function.
func (p *Profile) Has(function Function) bool { return slices.Contains(p.functions, function) }

// Hottest returns the function that has the most weight itself, and that weight.
func (p *Profile) Hottest() (Function, Weight) {
	weights, hottest := make([]Weight, len(p.functions)), 0
	for i := range p.nodes {
		weights[p.functionOf[p.nodes[i].frame]].add(p.nodes[i].self)
	}
	for i := range weights {
		if weights[i].Width() > weights[hottest].Width() {
			hottest = i
		}
	}
	return p.functions[hottest], weights[hottest]
}

// maxNodes bounds the frames of a profile or a tree, counting those that stacks share once.
const maxNodes = 1 << 22

// trie holds stacks by their common outer frames.
type trie struct {
	// nodes starts with the empty stack. A node comes after its parent.
	nodes     []stackNode
	frames    []Frame
	functions []Function
	// functionOf is indexed as frames is.
	functionOf []int32

	children    map[edge]int32
	frameIDs    map[Frame]int32
	functionIDs map[Function]int32
	isCut       bool
}

type stackNode struct {
	parent, frame int32
	self          Weight
}

type edge struct{ from, by int32 }

// Every trie has these frames.
const (
	rootFrame = iota
	cutFrame
)

func newTrie() trie {
	t := trie{nodes: []stackNode{{}}, children: map[edge]int32{}, frameIDs: map[Frame]int32{}, functionIDs: map[Function]int32{}}
	t.remark("all")
	t.remark("[cut]")
	return t
}

func (t *trie) remark(text string) int32 {
	return t.frameID(Frame{Function: Function{Name: text, Class: Remark}})
}

func (t *trie) frameID(frame Frame) int32 {
	id, known := t.frameIDs[frame]
	if known {
		return id
	}
	function, known := t.functionIDs[frame.Function]
	if !known {
		function = int32(len(t.functions))
		t.functionIDs[frame.Function], t.functions = function, append(t.functions, frame.Function)
	}
	id = int32(len(t.frames))
	t.frameIDs[frame], t.frames, t.functionOf = id, append(t.frames, frame), append(t.functionOf, function)
	return id
}

// child returns the node of a stack with one more frame. Once the trie is full, new stacks end in [cutFrame].
func (t *trie) child(parent, frame int32) int32 {
	if last := t.nodes[parent].frame; last == cutFrame || last == frame && t.frames[frame].Class == Unnamed {
		return parent
	}
	node, known := t.children[edge{parent, frame}]
	if known {
		return node
	}
	if len(t.nodes) >= maxNodes && frame != cutFrame {
		t.isCut = true
		return t.child(parent, cutFrame)
	}
	node = int32(len(t.nodes))
	t.children[edge{parent, frame}], t.nodes = node, append(t.nodes, stackNode{parent: parent, frame: frame})
	return node
}

// Compare returns two runs as one profile. Functions are matched by name, since
// their files and lines may differ.
func Compare(before, after *Profile) (*Profile, error) {
	if before.Kind != after.Kind || before.Unit != after.Unit {
		return nil, fmt.Errorf("one run is measured in %s, and the other in %s", before.Unit, after.Unit)
	}
	both := &Profile{
		Kind: after.Kind, Unit: after.Unit, Event: after.Event, Events: after.Events, Compared: true, trie: newTrie(),
		Total:   Weight{Value: after.Total.Value, Before: before.Total.Value, Samples: after.Total.Samples},
		Missing: distinct(before.Missing, after.Missing), Notes: distinct(before.Notes, after.Notes),
	}
	modules := map[Function]string{}
	for side, run := range [...]*Profile{after, before} {
		frames := make([]int32, len(run.frames))
		for i, frame := range run.frames {
			bare := Function{Name: frame.Name, Class: frame.Class}
			if _, known := modules[bare]; !known {
				modules[bare] = frame.Module
			}
			frame.Module = modules[bare]
			frames[i] = both.frameID(frame)
		}
		nodes := make([]int32, len(run.nodes))
		for i := 1; i < len(nodes); i++ {
			n := run.nodes[i]
			if nodes[i] = both.child(nodes[n.parent], frames[n.frame]); side == 1 {
				n.self = Weight{Before: n.self.Value}
			}
			both.nodes[nodes[i]].self.add(n.self)
		}
	}
	both.noteCut()
	return both, nil
}

func (p *Profile) noteCut() {
	if p.isCut {
		p.Notes = distinct(p.Notes, []string{fmt.Sprintf("The stacks have more than %s different frames, so some end in [cut]. Choose a shorter range or one task.", humanize.Comma(maxNodes))})
	}
}
