package captureform

import (
	"fmt"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/app/internal/quantity"
	"github.com/tracefin/tracefin/loader/capture"
)

// reading is a source, and for ftrace which of its files.
type reading struct {
	source capture.Source
	isText bool
}

// options is the column of all that a setup holds but its instances.
type options struct {
	content             fyne.CanvasObject
	rows                *fyne.Container
	mode                choice[capture.Mode]
	source              choice[reading]
	clock               *widget.SelectEntry
	onlyCommand, stacks *widget.Check
	fields              []field
	// conditions holds the rows that not every setup has.
	conditions []condition
}

// field is a row that is typed, and the part of a setup that it stands for.
type field struct {
	label, hint string
	// applies is nil for a row that every setup has.
	applies func(*capture.Setup) bool
	parse   func(text string, into *capture.Setup) error
	format  func(*capture.Setup) string
	entry   *widget.Entry
}

type condition struct {
	applies func(*capture.Setup) bool
	objects []fyne.CanvasObject
}

// fieldOf returns a row for a value, which is left at zero while nothing is typed.
func fieldOf[Value any](label, hint string, in func(*capture.Setup) *Value, parse func(string) (Value, error), format func(Value) string) field {
	return field{
		label: label, hint: hint, format: func(s *capture.Setup) string { return format(*in(s)) },
		parse: func(text string, into *capture.Setup) (err error) {
			*in(into), err = parse(text)
			return err
		},
	}
}

func (f field) where(applies func(*capture.Setup) bool) field {
	f.applies = applies
	return f
}

func isFlight(s *capture.Setup) bool    { return s.Mode == capture.Flight }
func isPerf(s *capture.Setup) bool      { return s.Source == capture.Perf }
func timesSlices(s *capture.Setup) bool { return isFlight(s) && s.SnapshotSlice > 0 }
func hasCommand(s *capture.Setup) bool  { return len(s.Command) > 0 }

func newOptions(changed func()) *options {
	o := &options{rows: container.New(layout.NewFormLayout())}
	edited := func() {
		o.showConditions()
		changed()
	}
	o.mode = newChoice(edited, option[capture.Mode]{"Continuous, to disk", ""},
		option[capture.Mode]{"One shot, until a buffer is full", capture.OneShot}, option[capture.Mode]{"Flight recorder, with snapshots", capture.Flight})
	o.source = newChoice(edited, option[reading]{"ftrace", reading{}},
		option[reading]{"ftrace, as text", reading{isText: true}}, option[reading]{"perf", reading{source: capture.Perf}})
	o.clock = newOpenChoice("The kernel's default", []string{"local", "global", "mono", "mono_raw", "boot", "perf"}, edited)
	o.onlyCommand = widget.NewCheck("Record no other tasks", func(bool) { edited() })
	o.stacks = widget.NewCheck("Record stacks and samples", func(bool) { edited() })
	type setup = capture.Setup
	add := func(fields ...field) {
		for _, f := range fields {
			f.entry = newEntry(f.hint, edited)
			o.fields = append(o.fields, f)
			o.addRow(f.label, f.entry, f.applies)
		}
	}
	o.addRow("Mode", o.mode.Select, nil)
	add(fieldOf("Snapshot if late by", "Wake-up latency, such as 2ms", func(s *setup) *time.Duration { return &s.SnapshotLatency }, parseTime, formatTime).where(isFlight),
		fieldOf("Snapshot if a slice takes", "A time such as 20ms", func(s *setup) *time.Duration { return &s.SnapshotSlice }, parseTime, formatTime).where(isFlight),
		fieldOf("The slice's name", "Any, or a glob such as frame*", func(s *setup) *string { return &s.SliceName }, parseText, formatText).where(timesSlices),
		fieldOf("Snapshot on events", "Such as 'sched_wakeup if prio < 50'", func(s *setup) *[]capture.Event { return &s.SnapshotEvents }, parseTriggers, formatTriggers).where(isFlight),
		fieldOf("Stop at snapshot", "Never, or a count", func(s *setup) *int { return &s.Snapshots }, parseCount, formatCount).where(isFlight),
		fieldOf("Stop after", "Never, or a time such as 10s", func(s *setup) *time.Duration { return &s.Duration }, parseTime, formatTime),
		fieldOf("Stop at size", "Never, or a size such as 500M", func(s *setup) *int64 { return &s.MaxBytes }, quantity.BufferSize, capture.FormatSize),
		fieldOf("Command", "None, or one to run", func(s *setup) *[]string { return &s.Command }, parseWords, formatWords))
	o.addRow("", o.onlyCommand, hasCommand)
	add(fieldOf("PIDs", "All, or a list such as 812,900", func(s *setup) *[]int { return &s.PIDs }, parseList, formatList),
		fieldOf("CPUs", "All, or a list such as 0,2-3", func(s *setup) *[]int { return &s.CPUs }, parseList, formatList),
		fieldOf("Keep the recorder off", "No CPU, or a list such as 2-3", func(s *setup) *[]int { return &s.AvoidCPUs }, parseList, formatList),
		fieldOf("Buffer of each CPU", "The default, or such as 8M", func(s *setup) *int64 { return &s.BufferBytes }, quantity.BufferSize, capture.FormatSize))
	o.addRow("Clock", o.clock, nil)
	o.addRow("Source", o.source.Select, nil)
	o.addRow("", o.stacks, nil)
	add(fieldOf("Samples a second", "997 with stacks, or else none", func(s *setup) *int { return &s.SampleHz }, parseCount, formatCount))
	o.content = container.NewVScroll(o.rows)
	return o
}

func (o *options) addRow(label string, control fyne.CanvasObject, applies func(*capture.Setup) bool) {
	row := []fyne.CanvasObject{widget.NewLabel(label), control}
	if o.rows.Objects = append(o.rows.Objects, row...); applies != nil {
		o.conditions = append(o.conditions, condition{applies, row})
	}
}

func (o *options) showConditions() {
	setup, _ := o.read() // What is wrong is said below the columns.
	moved := false
	for _, c := range o.conditions {
		if applies := c.applies(&setup); applies != c.objects[0].Visible() {
			setVisible(applies, c.objects...)
			moved = true
		}
	}
	if moved {
		o.content.Refresh()
	}
}

func (o *options) show(setup capture.Setup) {
	source := reading{isText: setup.Text}
	if isPerf(&setup) {
		source = reading{source: capture.Perf}
	}
	o.mode.set(setup.Mode)
	o.source.set(source)
	o.clock.SetText(setup.Clock)
	o.onlyCommand.SetChecked(setup.OnlyCommand)
	o.stacks.SetChecked(setup.Stacks)
	for _, f := range o.fields {
		f.entry.SetText(f.format(&setup))
	}
	o.showConditions()
}

// read returns all that can be read, and the first thing that cannot.
func (o *options) read() (setup capture.Setup, first error) {
	setup = capture.Setup{Mode: o.mode.value(), Source: o.source.value().source, Text: o.source.value().isText, Clock: typed(&o.clock.Entry)}
	for _, f := range o.fields {
		if typed(f.entry) == "" || f.applies != nil && !f.applies(&setup) {
			continue
		}
		if err := f.parse(typed(f.entry), &setup); err != nil && first == nil {
			first = fmt.Errorf("%s: %w", f.label, err)
		}
	}
	setup.OnlyCommand, setup.Stacks = hasCommand(&setup) && o.onlyCommand.Checked, o.stacks.Checked
	return setup, first
}
