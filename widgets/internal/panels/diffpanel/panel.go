// Package diffpanel is the panel that compares two runs, which are two of a tab's files.
package diffpanel

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/plugins/diff"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/widgets/internal/chartview"
	"github.com/tracefin/tracefin/widgets/internal/gridview"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/scope"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Name is the panel's.
const Name = "diff"

// Kind describes the panel.
var Kind = panel.Kind{Name: Name, Title: "Diff", Hint: "What got slower or faster between two runs", Key: "Ctrl+7", New: newPanel}

// sideNames are those of the two runs, in the order of every pair here.
var sideNames = [2]string{"before", "after"}

// Panel is the ranked changes, and beside them the chosen one's distributions and causes.
// A differential flame graph can take their place.
type Panel struct {
	Changes, Causes *gridview.Widget
	Chart           *chartview.Widget
	Stacks          *Stacks

	host                            panel.Host
	content, bar, changes, right    *fyne.Container
	split                           *container.Split
	summary                         *widget.Label
	align, swap, toFlame, toChanges *kit.Button

	saved saved
	// sets holds the tables that are compared, or are being.
	sets [2][]*tables.Set
	// report is nil until there is one, and detail until a change of it has been read.
	report *diff.Report
	detail *detail

	comparing, reading *worker.Worker
}

// saved is what a session keeps.
type saved struct {
	Swapped bool `json:"swapped,omitempty"`
	// Flame is nil until the user has chosen. Two profiles then show as a graph, and others as a list.
	Flame *bool `json:"flame,omitempty"`
	stackChoices
}

func newPanel(host panel.Host) panel.Panel {
	p := &Panel{host: host, comparing: host.Workers().Worker(), reading: host.Workers().Worker(), summary: scope.NewCaption()}
	p.Changes, p.Causes, p.Chart = gridview.New(host, p.choose), gridview.New(host, func(int) {}), chartview.New(host.Workers(), nil)
	p.align = kit.NewButton("Show a typical pair", nil, "Shift the second run so that a median one of each starts together, and go there", p.alignTypical)
	change := func(saved func()) func() {
		return func() {
			saved()
			p.Update(panel.Everything)
			host.Window().Canvas().Focus(p.Stops()[0])
		}
	}
	p.swap = kit.NewButton("Swap", nil, "Take the two runs the other way round", change(func() { p.saved.Swapped = !p.saved.Swapped }))
	p.toChanges = kit.NewButton("Changes", nil, "List what got slower or faster", change(func() { p.saved.Flame = new(false) }))
	p.toFlame = kit.NewButton("Flame graph", nil, "Show which stacks grew, shrank, came or went", change(func() { p.saved.Flame = new(true) }))
	p.Stacks = newStacks(host, &p.saved.stackChoices)
	p.summary.Wrapping, p.summary.Truncation = fyne.TextWrapWord, fyne.TextTruncateOff
	p.right = container.NewGridWithRows(2, p.Chart, p.Causes)
	p.split = container.NewHSplit(p.Changes, p.right)
	p.split.Offset = 0.61
	p.changes = container.NewBorder(nil, p.summary, nil, nil, p.split)
	p.bar = container.NewBorder(nil, nil, container.New(layout.NewCustomPaddedHBoxLayout(0), p.toChanges, p.toFlame),
		container.New(layout.NewCustomPaddedHBoxLayout(0), p.align, p.swap), p.Stacks.bar)
	p.content = container.NewBorder(p.bar, nil, nil, nil, container.NewStack(p.changes, p.Stacks.content))
	p.arrange(false)
	return p
}

// Content completes [panel.Panel].
func (p *Panel) Content() fyne.CanvasObject { return p.content }

// Stops completes [panel.Panel].
func (p *Panel) Stops() []fyne.Focusable {
	if p.Stacks.content.Visible() {
		return []fyne.Focusable{p.Stacks.Graph, p.Stacks.Search}
	}
	if p.right.Visible() && p.Causes.Visible() {
		return []fyne.Focusable{p.Changes, p.Causes}
	}
	return []fyne.Focusable{p.Changes}
}

// State completes [panel.Keeper].
func (p *Panel) State() json.RawMessage {
	if p.saved == (saved{}) {
		return nil
	}
	text, _ := json.Marshal(p.saved) // It holds only flags and texts.
	return text
}

// Restore completes [panel.Keeper].
func (p *Panel) Restore(text json.RawMessage) {
	p.saved = saved{}
	_ = json.Unmarshal(text, &p.saved) // Without it, the first file is the run before.
}

// Release completes [panel.Panel].
func (p *Panel) Release() {
	p.sets = [2][]*tables.Set{}
	p.say("")
	p.Stacks.release()
}

// arrange shows the graph or else the list.
func (p *Panel) arrange(isFlame bool) {
	p.changes.Hidden, p.align.Hidden, p.Stacks.content.Hidden, p.Stacks.bar.Hidden = isFlame, isFlame, !isFlame, !isFlame
	if p.toChanges.Importance, p.toFlame.Importance = widget.HighImportance, widget.LowImportance; isFlame {
		p.toChanges.Importance, p.toFlame.Importance = widget.LowImportance, widget.HighImportance
	}
	focused := p.host.Window().Canvas().Focused()
	if p.content.Refresh(); isFlame && focused == p.Changes {
		p.host.Window().Canvas().Focus(p.Stacks.Graph)
	}
}

// say puts a sentence in place of everything.
func (p *Panel) say(sentence string) {
	p.comparing.Cancel()
	p.reading.Cancel()
	p.report, p.detail = nil, nil
	p.Changes.Say(sentence)
	p.Chart.Say("")
	p.summary.SetText("")
	p.align.Disable()
	kit.SetVisible(p.right, false)
	p.split.Refresh()
}

// sides returns the shown streams of the first file and of the last, or none.
func (p *Panel) sides() (sides [2][]*workspace.Entry) {
	shown := p.host.Workspace().Shown()
	var files []int
	for _, e := range shown {
		files = append(files, e.File)
	}
	if len(files) == 0 || slices.Min(files) == slices.Max(files) {
		return sides
	}
	for i, file := range []int{slices.Min(files), slices.Max(files)} {
		sides[i] = slices.DeleteFunc(slices.Clone(shown), func(e *workspace.Entry) bool { return e.File != file })
	}
	if p.saved.Swapped {
		slices.Reverse(sides[:])
	}
	return sides
}

// Update compares the runs once their tables are whole. A shift changes nothing, as each is taken in its own time.
func (p *Panel) Update(changes panel.Change) {
	if !changes.Has(panel.Streams | panel.Tables) {
		return
	}
	w, sides := p.host.Workspace(), p.sides()
	if kit.SetVisible(p.bar, sides[0] != nil); sides[0] == nil || w.TablesNote() != "" {
		p.sets = [2][]*tables.Set{}
		p.undraw()
		p.Stacks.release()
		p.arrange(false)
		if p.say(w.TablesNote()); sides[0] == nil {
			p.say("To see what got slower or faster since this run, choose File > Compare with a Later Run.")
		}
		return
	}
	var (
		runs   [2]diff.Run
		labels [2]string
	)
	for i, entries := range sides {
		runs[i].View, labels[i] = w.Base().Only(nil), strings.TrimSuffix(entries[0].Label, ":"+entries[0].Name)
		for _, e := range entries {
			runs[i].View, runs[i].Sets = runs[i].View.Merge(w.Base().Only(e.Source)), append(runs[i].Sets, e.Tables)
		}
	}
	heading := labels[0] + " before, " + labels[1] + " after; whole and unfiltered."
	isFlame := !slices.ContainsFunc(slices.Concat(sides[:]...), func(e *workspace.Entry) bool { return !flame.IsProfile(e.Source) })
	if p.saved.Flame != nil {
		isFlame = *p.saved.Flame
	}
	if p.arrange(isFlame); isFlame {
		p.Stacks.compare([2][]*tables.Set{runs[0].Sets, runs[1].Sets}, heading)
	} else {
		p.compare(runs, heading)
	}
}

func (p *Panel) compare(runs [2]diff.Run, heading string) {
	if slices.Equal(runs[0].Sets, p.sets[0]) && slices.Equal(runs[1].Sets, p.sets[1]) {
		return
	}
	p.sets = [2][]*tables.Set{runs[0].Sets, runs[1].Sets}
	p.undraw()
	p.say("No comparison yet. If it was cancelled, Swap starts another.")
	p.host.Start(p.comparing, "comparing", func(ctx context.Context, progress stream.Progress) func() {
		report, err := diff.Compare(ctx, runs[0], runs[1], progress)
		if err != nil {
			return func() { p.say(err.Error()) }
		}
		rows := changeRows(report)
		summary := heading + " " + report.Summary() + " " + strings.Join(report.Notes, " ")
		return func() {
			p.report = report
			p.summary.SetText(kit.Line(strings.TrimSpace(summary)))
			p.Changes.Set(rows, query.Format{Unit: report.Unit}, "Neither trace has slices, interrupts, disk requests or task switches.")
			p.Changes.Open(0)
			p.content.Refresh()
		}
	})
}

func (p *Panel) choose(row int) {
	report, change := p.report, p.report.Changes[row]
	p.detail = nil
	p.align.Disable()
	p.Chart.Say("")
	p.Causes.Set(causeRows(change), query.Format{Unit: report.Unit}, "")
	kit.SetVisible(p.Causes, len(change.Causes) > 0)
	if p.right.Layout = layout.NewStackLayout(); len(change.Causes) > 0 {
		p.right.Layout = layout.NewGridLayoutWithRows(2)
	}
	kit.SetVisible(p.right, true)
	p.split.Refresh()
	p.host.Start(p.reading, "reading both runs", func(ctx context.Context, progress stream.Progress) func() {
		d, err := readDetail(ctx, change, report.Unit, progress)
		return func() {
			if err != nil {
				p.Chart.Say(kit.Line(err.Error()))
				return
			}
			p.detail = d
			p.Chart.Set(d.chart, d.describe)
			if p.draw(ctx, change); !change.OneSided() {
				p.align.Enable()
			}
		}
	})
}
