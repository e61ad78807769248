package findingspanel

import (
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/findings"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// maxPins is how many of the findings the timeline points out.
const maxPins = 9

// showFindings takes the note that goes with the tables that they are from.
func (p *Panel) showFindings(found []findings.Finding, err error, note string, sets []*tables.Set) {
	if err != nil {
		p.found = nil
		p.Findings.Say("There are no findings, since the search failed: " + err.Error())
		p.host.SetPins(nil)
		return
	}
	p.found = found
	w, list := p.host.Workspace(), plugins.Table{Columns: []string{"#", "Finding"}}
	var pins []workspace.Pin
	for i, f := range found {
		e, sentence := w.EntryOf(f.Set.Stream), f.Summary
		if slices.ContainsFunc(w.Shown(), func(other *workspace.Entry) bool { return other.File != e.File }) {
			sentence = e.Label + ": " + sentence
		}
		list.Rows = append(list.Rows, plugins.Row{Cells: []plugins.Cell{plugins.Count(int64(i + 1)), plugins.Text(sentence)}, Place: placeOf(f)})
		if i < maxPins {
			pins = append(pins, workspace.Pin{Entry: e, Time: f.From, Label: model.Printable(sentence), Open: func() { p.open(f) }})
		}
	}
	answer := plugins.Answer{Text: strings.TrimSpace(note + " " + findings.Healthy + "\n" + findings.Unseen(sets))}
	if len(found) > 0 {
		list.Title, list.Note = describe.Count(int64(len(found)), "finding"), strings.TrimSpace(note+" Click one to see why.")
		answer = plugins.Answer{Tables: []plugins.Table{list}}
	}
	p.Findings.Renew(answer, engine.Clock{})
	p.host.SetPins(pins)
	if note == "" && !p.isOpened {
		if p.isOpened = true; p.host.InSight(Name) && isMereProfile(found, sets) {
			p.host.Show(flamePanel)
		}
	}
}

const flamePanel = "flame"

// isMereProfile reports whether a trace has samples, but neither a wait for a CPU nor a delay.
func isMereProfile(found []findings.Finding, sets []*tables.Set) bool {
	has := func(in tables.ID) bool {
		return slices.ContainsFunc(sets, func(set *tables.Set) bool { return set.Tables[in].Len() > 0 })
	}
	return has(tables.Samples) && !has(tables.Waits) && !slices.ContainsFunc(found, func(f findings.Finding) bool { return f.Kind != findings.Gap })
}

func placeOf(f findings.Finding) *plugins.Place {
	return &plugins.Place{Start: f.From, End: f.To, CPU: f.CPU, PID: f.PID}
}

func (p *Panel) findingOf(row plugins.Row) findings.Finding { return p.found[row.Cells[0].Number-1] }

func (p *Panel) goTo(f findings.Finding) {
	p.host.GoTo(p.host.Workspace().EntryOf(f.Set.Stream), *placeOf(f))
}

// open brings up a finding's path, if it has a task to follow.
func (p *Panel) open(f findings.Finding) {
	if f.PID > model.Idle {
		p.host.Explain(p.host.Workspace().EntryOf(f.Set.Stream), f.Question, f.Summary)
	} else {
		p.goTo(f)
	}
}
