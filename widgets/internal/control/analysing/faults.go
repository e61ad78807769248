package analysing

import (
	"errors"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// tellFault reports a plugin's fault as it happens, from any goroutine.
func (x *Analyser) tellFault(fault error) {
	x.tab.Workers.Show(func() {
		if x.w.TakeTables(); !errors.Is(fault, x.w.TablesErr()) {
			x.tab.Status.Say(fault.Error())
		}
	})
}

func (x *Analyser) pluginFaults() (faults []string) {
	for _, fault := range x.w.Results().Faults() {
		// A fault of the tables stops every plugin that reads them, and is told once.
		if !errors.Is(fault, x.w.TablesErr()) {
			faults = append(faults, model.Printable(fault.Error()))
		}
	}
	return faults
}

// CheckFaults looks for new ones, as a decorator can fail whenever a row is shown.
func (x *Analyser) CheckFaults() {
	if !slices.Equal(x.pluginFaults(), x.faults) {
		x.tab.Rebuild()
	}
}

// NoteFaults tells of a new fault, and takes back the word of one that is fixed.
func (x *Analyser) NoteFaults() {
	faults, notice := x.pluginFaults(), x.tab.Status.Notice()
	if slices.Contains(x.faults, notice) && !slices.Contains(faults, notice) {
		x.tab.Status.Say("")
	}
	for _, fault := range faults {
		if !slices.Contains(x.faults, fault) {
			x.tab.Status.Say(fault)
		}
	}
	x.faults, x.tab.Status.Faults = faults, len(faults)
}

// ShowFaults lists them all.
func (x *Analyser) ShowFaults() {
	prompt.Note(x.tab.Window, "Plugins that have stopped",
		append(x.pluginFaults(), "Saving a script runs it again, and so does switching a plugin on in Analyse > Plugins.")...)
}
