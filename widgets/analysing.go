package widgets

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// analysing is the running of a viewer's plugins.
type analysing struct {
	analyser *worker.Worker
	// started holds the jobs that are under way, or that the user cancelled.
	started []engine.Job
	// filling is likewise the filler, if that had yet to run.
	filling *workspace.Filler
	// halted is the task of those jobs, if the user cancelled it.
	halted *task
	// afterwards holds what the user asked for before its results were there.
	afterwards []func()
	// faults holds those that the user has been told of.
	faults []string
}

// SetPlugins replaces the plugins that the streams can have. One that is the
// same pointer as before does not run again.
func (v *Viewer) SetPlugins(list []*plugins.Plugin) {
	v.edit(func(w *workspace.Workspace) { w.Plugins = list })
}

// startAnalysing waits for the load, which as a rule fills the tables, and then runs the plugins.
func (v *Viewer) startAnalysing() {
	jobs, filler := v.workspace.PendingJobs(), v.workspace.Filler()
	if filler.HasRun() {
		filler = nil
	}
	sameJob := func(a, b engine.Job) bool {
		return a.Stream == b.Stream && a.View == b.View && slices.Equal(a.Plugins, b.Plugins)
	}
	if !v.named || slices.EqualFunc(jobs, v.started, sameJob) && (filler == nil || filler == v.filling) {
		return
	}
	if v.started, v.filling, v.halted = jobs, filler, nil; len(jobs) == 0 && filler == nil {
		v.analyser.Cancel()
		v.showStatus()
		v.runAfterwards()
		return
	}
	v.startTask(v.analyser, "analysing", func(ctx context.Context, progress stream.Progress) func() {
		if filler != nil {
			filler.Run(ctx, progress)
		}
		results, _ := engine.RunJobs(ctx, jobs, progress) // It fails only if cancelled.
		return func() {
			v.started, v.filling = nil, nil
			v.edit(func(w *workspace.Workspace) { w.Keep(results) })
			v.fitDivider()
			v.repeatPlugins()
			v.runAfterwards()
		}
	})
}

func (v *Viewer) runAfterwards() {
	waiting := v.afterwards
	v.afterwards = nil
	for _, do := range waiting {
		v.onceAnalysed(do) // A file that was appended meanwhile is still to come.
	}
}

func (v *Viewer) startSaving() {
	if filler := v.workspace.Filler(); filler != v.saved && filler.HasRun() && v.named {
		v.saved = filler
		v.saver.Start(func(ctx context.Context, _ func(func())) { filler.Save(ctx) })
	}
}

// tellFault reports a plugin's fault as it happens, from any goroutine.
func (v *Viewer) tellFault(fault error) {
	v.workers.Show(func() {
		if v.workspace.TakeTables(); !errors.Is(fault, v.workspace.TablesErr()) {
			v.say(model.Printable(fault.Error()))
		}
	})
}

// onceAnalysed does something now, or else when the plugins have run.
func (v *Viewer) onceAnalysed(do func()) {
	if len(v.workspace.PendingJobs()) == 0 && v.workspace.Filler().HasRun() {
		v.workspace.TakeTables()
		do()
		return
	}
	v.afterwards = append(v.afterwards, do)
	v.resumeAnalysing()
}

// resumeAnalysing starts the jobs again if the user cancelled them.
func (v *Viewer) resumeAnalysing() {
	if v.halted != nil {
		v.started, v.filling, v.halted = nil, nil, nil
		v.startAnalysing()
		v.showStatus()
	}
}

func (v *Viewer) pluginFaults() (faults []string) {
	for _, fault := range v.workspace.Results().Faults() {
		// A fault of the tables stops every plugin that reads them, and is told once.
		if !errors.Is(fault, v.workspace.TablesErr()) {
			faults = append(faults, model.Printable(fault.Error()))
		}
	}
	return faults
}

// noteFaults tells of a new fault, and takes back the word of one that is mended.
func (v *Viewer) noteFaults() {
	faults := v.pluginFaults()
	if slices.Contains(v.faults, v.notice) && !slices.Contains(faults, v.notice) {
		v.notice = ""
	}
	for _, fault := range faults {
		if !slices.Contains(v.faults, fault) {
			v.notice = fault
		}
	}
	v.faults = faults
}

func (v *Viewer) showFaults() {
	prompt.Note(v.options.Window, "Plugins that have stopped",
		append(v.pluginFaults(), "Saving a script runs it again, and so does switching a plugin on in Analyse > Plugins.")...)
}

// pickPlugins is the manager: it switches each plugin for each stream.
func (v *Viewer) pickPlugins() {
	type setting struct {
		entry  *workspace.Entry
		plugin *plugins.Plugin
	}
	var (
		settings []setting
		items    []prompt.Item
	)
	shown := v.workspace.Shown()
	for _, e := range shown {
		for _, p := range v.workspace.PluginsOf(e) {
			item := prompt.Item{Label: model.Printable(strings.TrimSuffix(p.Name+"  ·  "+p.About, "  ·  ")), Ticked: e.IsOn(p)}
			if len(shown) > 1 {
				item.Label = e.Label + ":  " + item.Label
			}
			if r := e.ResultOf(p); r != nil && r.Err() != nil {
				item.Detail, item.Ticked = "failed", false
			} else if r != nil && r.Idle() {
				item.Detail = "no such events"
			}
			settings, items = append(settings, setting{e, p}), append(items, item)
		}
	}
	prompt.Pick(v.options.Window, prompt.Picker{Title: "Plugins", Items: items, Actions: []prompt.Action{{Label: "Use these", Run: func(ticked []int) {
		v.edit(func(*workspace.Workspace) {
			for i, one := range settings {
				if _, on := slices.BinarySearch(ticked, i); on != items[i].Ticked {
					one.entry.SwitchPlugin(one.plugin, on)
				}
			}
		})
	}}}})
}

// foldChips tells of the events that plugins leave out of the list.
func (v *Viewer) foldChips() (chips []bars.Chip) {
	var folding []*plugins.Plugin
	for _, e := range v.workspace.Shown() {
		for _, r := range e.Working() {
			if len(r.Folded) > 0 && !slices.Contains(folding, r.Plugin) {
				folding = append(folding, r.Plugin)
			}
		}
	}
	for _, p := range folding {
		unfold := v.change("Show them as rows", func(w *workspace.Workspace) {
			for _, e := range w.Shown() {
				if r := e.ResultOf(p); r != nil && len(r.Folded) > 0 {
					e.SwitchPlugin(p, false)
				}
			}
		})
		chips = append(chips, bars.Chip{
			Label: fmt.Sprintf("%s folded into their events", model.Printable(p.Name)), Remove: unfold.run, Menu: v.menuOf(unfold), Standing: true,
		})
	}
	return chips
}
