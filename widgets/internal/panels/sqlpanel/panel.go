// Package sqlpanel is the panel that runs SQL, and keeps the lanes that are made of queries.
package sqlpanel

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/query/sql"
	"github.com/tracefin/tracefin/widgets/internal/gridview"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/scope"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// Name is the panel's.
const Name = "sql"

// Kind describes the panel. It is eager since its lanes show while it does not.
var Kind = panel.Kind{Name: Name, Title: "SQL", Hint: "Query any table, and make lanes of the results", Key: "Ctrl+6", Eager: true, New: newPanel}

const (
	maxRows    = 100_000
	maxHistory = 50
	// maxText bounds a query that is put in the editor, since the toolkit lays all of it out at each key.
	maxText = 16 << 10
)

// Panel is the schema, an editor and the result.
type Panel struct {
	Editor *Editor
	Schema *Schema
	Result *gridview.Widget

	host                panel.Host
	content             fyne.CanvasObject
	covers, fault       *widget.Label
	addLane, addCounter *kit.Button

	// history holds the queries that have been run, the latest first.
	history []string
	lanes   []*lane
	// started is set once the user can have done anything.
	started bool
	// shown is nil unless Result has a query's rows.
	shown *outcome
	// runLater is set while a query waits for the trace to be analysed.
	runLater bool

	running, cataloguing *worker.Worker
}

// outcome is a query that has run.
type outcome struct {
	sql.Query
	*sql.Result
	shape sql.Shape
}

// saved is what a session keeps.
type saved struct {
	Text    string     `json:"text,omitempty"`
	History []string   `json:"history,omitempty"`
	Lanes   []laneSpec `json:"lanes,omitempty"`
}

func newPanel(host panel.Host) panel.Panel {
	p := &Panel{host: host, running: host.Workers().Worker(), cataloguing: host.Workers().Worker(), covers: scope.NewCaption()}
	p.Editor, p.Result = newEditor(host, p.run), gridview.New(host, p.jump)
	p.Schema = newSchema(host, p.Editor.insert)
	p.fault = &widget.Label{TextStyle: fyne.TextStyle{Monospace: true}, Importance: widget.DangerImportance, Wrapping: fyne.TextWrapWord}
	p.fault.Hide()
	p.addLane = kit.NewButton("Add as a lane", theme.ContentAddIcon(), "Draw the rows on the timeline: they need ts and dur", func() { p.keep(false) })
	p.addCounter = kit.NewButton("Add as a counter", theme.ContentAddIcon(), "Plot the rows on the timeline: they need ts and a number", func() { p.keep(true) })
	bar := container.New(layout.NewCustomPaddedHBoxLayout(0),
		kit.NewButton("Run", theme.MediaPlayIcon(), "Run the query (Ctrl+Enter)", p.run),
		kit.NewButton("Examples…", nil, "Run a worked query", p.pickExample),
		kit.NewButton("History…", nil, "Bring back an earlier query, or that of a lane", p.pickEarlier), widget.NewSeparator(), p.addLane, p.addCounter)
	work := container.NewHSplit(p.Editor.Entry, container.NewBorder(nil, p.covers, nil, nil, container.NewStack(p.Result, p.fault)))
	all := container.NewHSplit(p.Schema.Widget, work)
	all.Offset, work.Offset = 0.16, 0.48
	p.content = container.NewStack(container.NewBorder(container.NewHScroll(bar), nil, nil, nil, all), p.Editor.layer)
	p.say("Type a query and press Ctrl+Enter, or start from Examples. Times are in nanoseconds.")
	return p
}

// Content completes [panel.Panel].
func (p *Panel) Content() fyne.CanvasObject { return p.content }

// Stops completes [panel.Panel].
func (p *Panel) Stops() []fyne.Focusable {
	return []fyne.Focusable{p.Editor.Entry, p.Result, p.Schema.Widget}
}

// State completes [panel.Keeper].
func (p *Panel) State() json.RawMessage {
	state := saved{Text: p.Editor.Entry.Text, History: p.history}
	for _, l := range p.lanes {
		state.Lanes = append(state.Lanes, l.laneSpec)
	}
	if state.Text == "" && len(state.History)+len(state.Lanes) == 0 {
		return nil
	}
	text, _ := json.Marshal(state) // It holds only texts.
	return text
}

// Restore takes a session's queries. Going back leaves them alone, or it would lose what was typed since.
func (p *Panel) Restore(text json.RawMessage) {
	var state saved
	if p.started || json.Unmarshal(text, &state) != nil {
		return
	}
	p.history = state.History[:min(len(state.History), maxHistory)]
	p.Editor.set(state.Text)
	for _, spec := range state.Lanes[:min(len(state.Lanes), maxLanes)] {
		p.newLane(spec)
	}
}

// Release completes [panel.Panel].
func (p *Panel) Release() {
	p.say("")
	p.Editor.catalog, p.lanes = nil, nil
	p.Schema.set(nil)
}

// Update keeps the schema and the lanes current. During a capture they stay as they were made.
func (p *Panel) Update(changes panel.Change) {
	w := p.host.Workspace()
	p.started = true
	within := scope.Of(w)
	if within == nil || !changes.Has(panel.Streams) && (!changes.Has(panel.Tables|panel.Plugins) || w.Live && p.Schema.hasAnalyses()) {
		return
	}
	p.cataloguing.Start(func(ctx context.Context, show func(func())) {
		catalog := within.Catalog()
		show(func() {
			if ctx.Err() == nil {
				p.Editor.catalog = catalog
				p.Schema.set(catalog)
			}
		})
	})
	// A lane may read a plugin's table.
	if len(w.PendingJobs()) == 0 {
		for _, l := range p.lanes {
			p.draw(l, within)
		}
	}
	if p.runLater {
		p.run()
	}
}

// say puts a sentence in place of the result.
func (p *Panel) say(sentence string) {
	p.shown = nil
	p.Result.Say(sentence)
	p.covers.SetText("")
	p.addLane.Disable()
	p.addCounter.Disable()
	kit.SetVisible(p.fault, false)
}

func (p *Panel) remember(text string) {
	if strings.TrimSpace(text) != "" {
		others := slices.DeleteFunc(slices.Clone(p.history), func(other string) bool { return other == text })
		p.history = slices.Insert(others[:min(len(others), maxHistory-1)], 0, text)
	}
}

func (p *Panel) run() {
	within, text := scope.Of(p.host.Workspace()), p.Editor.Entry.Text
	if p.runLater = within == nil; p.runLater {
		p.say("The query will run once the trace has been analysed.")
		return
	}
	p.remember(text)
	p.say("No result yet. While a query runs, the status bar shows its progress and can cancel it.")
	p.host.Start(p.running, "querying", func(ctx context.Context, progress stream.Progress) func() {
		start, q := time.Now(), sql.Query{Catalog: within.Catalog(), Text: text, Progress: progress}
		result, err := q.Collect(ctx, maxRows)
		if err != nil {
			return func() { p.showFault(text, err) }
		}
		made := &outcome{q, result, result.Shape()}
		covers := describe.Count(int64(result.Len()), "row")
		if result.Cut {
			covers = "Only the first " + covers
		}
		covers += " in " + model.Nanoseconds.FormatDuration(model.Time(time.Since(start).Round(time.Millisecond))) + ", of the whole trace, unfiltered. "
		return func() { p.show(made, covers+within.Note) }
	})
}

func (p *Panel) show(made *outcome, covers string) {
	p.shown = made
	p.Result.Set(made.Result, query.Format{Unit: made.Catalog.Unit()}, "No rows.")
	p.covers.SetText(kit.Line(covers))
	if made.shape.IsLane() {
		p.addLane.Enable()
	}
	if made.shape.IsCounter() {
		p.addCounter.Enable()
	}
}

// showFault quotes the line at fault, and puts the caret there unless the user has typed on.
func (p *Panel) showFault(text string, err error) {
	lines := []string{kit.Line(err.Error())}
	if fault := (*sql.Error)(nil); errors.As(err, &fault) && fault.Line > 0 {
		const context = 16
		all := strings.Split(strings.ReplaceAll(text, "\t", " "), "\n")
		line := []rune(all[min(fault.Line, len(all))-1])
		at := min(fault.Column-1, len(line))
		from := max(at-context, 0)
		for _, quoted := range describe.PointAt(string(line[from:min(at+context, len(line))]), at-from+1) {
			// Wrapping would drop plain spaces.
			lines = append(lines, strings.ReplaceAll(quoted, " ", "\u00a0"))
		}
		if p.Editor.Entry.Text == text {
			p.Editor.moveTo(fault.Offset)
		}
	}
	p.say("")
	p.fault.SetText(strings.Join(lines, "\n"))
	kit.SetVisible(p.fault, true)
}

func (p *Panel) jump(row int) {
	if place, found := p.shown.Place(row); found {
		scope.GoTo(p.host, p.shown.Catalog, place)
	}
}

// load puts a query in the editor, and what was there in the history.
func (p *Panel) load(text string) {
	p.remember(p.Editor.Entry.Text)
	p.Editor.set(text)
	kit.TakeFocus(p.Editor.Entry)
}

func (p *Panel) pickExample() {
	var items []prompt.Item
	for _, example := range sql.Examples() {
		items = append(items, prompt.Item{Label: example.Title})
	}
	prompt.Pick(p.host.Window(), prompt.Picker{Title: "Examples", Items: items, Chosen: func(i int) {
		p.load(sql.Examples()[i].Text)
		p.run()
	}})
}

func (p *Panel) pickEarlier() {
	var (
		items []prompt.Item
		texts []string
	)
	add := func(text, detail string) {
		texts, items = append(texts, text), append(items, prompt.Item{Label: strings.Join(strings.Fields(kit.Shorten(text, maxText)), " "), Detail: detail})
	}
	for _, text := range p.history {
		add(text, "")
	}
	for _, l := range p.lanes {
		add(l.Query, l.Name)
	}
	if len(items) == 0 {
		p.host.Say("No query has been run yet")
		return
	}
	prompt.Pick(p.host.Window(), prompt.Picker{Title: "Earlier queries", Items: items, Chosen: func(i int) { p.load(texts[i]) }})
}
