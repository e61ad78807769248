// Package whypanel is the panel that explains a delay: a summary, its causes and its critical path.
package whypanel

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/reportview"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// Name is the panel's.
const Name = "why"

// Kind describes the panel. It is eager, since the timeline shows its path.
var Kind = panel.Kind{Name: Name, Title: "Why", Hint: "The critical path of what was asked about", Key: "Ctrl+3", Eager: true, New: newPanel}

const hint = "Click a finding. Or click a state, a slice or a system call on the timeline and press Y, to see what it waited for."

// The longest causes and segments that are shown, and that are copied.
const maxShown, maxCopied = 40, 15

// Panel is the summary and the causes, beside the path.
type Panel struct {
	Causes, Path *reportview.Widget

	host    panel.Host
	content *fyne.Container
	bar     *fyne.Container
	split   *container.Split

	// asked is nil until there is a question. isSettled is set once more tables would not change its answer.
	asked     *asked
	isSettled bool
	// answer is of home's times. Both are nil while there is none.
	answer *why.Answer
	home   *workspace.Entry

	explaining *worker.Worker
}

// asked is a question, as a session keeps it.
type asked struct {
	Stream state.StreamID `json:"stream"`
	PID    model.PID      `json:"pid"`
	From   model.Time     `json:"from"`
	To     model.Time     `json:"to"`
	About  string         `json:"about,omitempty"`
	// Finding is the sentence of the one that led to it, if one did.
	Finding string `json:"finding,omitempty"`
}

func (a *asked) question() why.Question {
	return why.Question{PID: a.PID, From: a.From, To: a.To, About: a.About}
}

func newPanel(host panel.Host) panel.Panel {
	p := &Panel{host: host, explaining: host.Workers().Worker()}
	follow := func(row plugins.Row) {
		if row.Place != nil && p.home != nil {
			host.GoTo(p.home, *row.Place)
		}
	}
	p.Causes, p.Path = panel.NewReport(host, follow), panel.NewReport(host, follow)
	p.Causes.Copied, p.Path.Copied = p.text, p.text
	p.bar = container.NewHBox(
		kit.NewButton("Copy as text", theme.ContentCopyIcon(), "Copy the explanation, for a bug report (Ctrl+C)", func() {
			fyne.CurrentApp().Clipboard().SetContent(p.text())
			host.Say("The explanation is copied")
		}),
		kit.NewButton("Back", theme.NavigateBackIcon(), "Undo the last link (Alt+Left)", host.Back),
		kit.NewButton("Whole path", theme.ZoomFitIcon(), "Frame all that is explained", func() { host.GoTo(p.home, *p.answer.Report(0).Place) }),
		kit.NewButton("Clear", theme.ContentClearIcon(), "Take the path off the timeline", func() {
			p.Restore(nil)
			p.Update(panel.Tables)
		}))
	p.split = container.NewHSplit(p.Causes, p.Path)
	p.split.Offset = 0.54
	p.content = container.NewBorder(nil, p.bar, nil, nil, p.split)
	p.say(hint)
	return p
}

// Content completes [panel.Panel].
func (p *Panel) Content() fyne.CanvasObject { return p.content }

// Stops completes [panel.Panel].
func (p *Panel) Stops() []fyne.Focusable {
	if !p.Path.Visible() {
		return []fyne.Focusable{p.Causes}
	}
	return []fyne.Focusable{p.Causes, p.Path}
}

// Release completes [panel.Panel].
func (p *Panel) Release() { p.say("") }

// State completes [panel.Keeper].
func (p *Panel) State() json.RawMessage {
	if p.asked == nil {
		return nil
	}
	saved, _ := json.Marshal(p.asked) // It holds only texts and numbers.
	return saved
}

// Restore completes [panel.Keeper].
func (p *Panel) Restore(saved json.RawMessage) {
	const maxTime = 1<<62 - 1
	var a asked
	if p.asked, p.isSettled = nil, false; json.Unmarshal(saved, &a) == nil && a.PID > model.Idle && -maxTime < a.From && a.From < a.To && a.To < maxTime {
		p.asked = &a
	}
}

// Ask replaces the question. finding is the sentence of the one that led to it, or "".
func (p *Panel) Ask(e *workspace.Entry, q why.Question, finding string) {
	p.asked, p.isSettled = &asked{e.StreamID, q.PID, q.From, q.To, q.About, finding}, false
	p.Update(panel.Tables)
}

// Update answers the question, once there are tables to answer it from.
func (p *Panel) Update(changes panel.Change) {
	w := p.host.Workspace()
	if p.home != nil {
		p.Causes.SetClock(p.home.Clock())
		p.Path.SetClock(p.home.Clock())
	}
	if !changes.Has(panel.Tables) || p.isSettled && w.TablesErr() == nil {
		return
	}
	var e *workspace.Entry
	if p.asked != nil {
		e = w.Named(p.asked.Stream)
	}
	switch {
	case e == nil:
		p.drop(hint)
	case e.Tables == nil || w.TablesErr() != nil || e.Tables.Filling && e.Tables.Span.Last < p.asked.To:
		p.drop(cmp.Or(w.TablesFault(), "The answer follows once the analysis has got that far."))
	default:
		p.explain(w, e)
	}
}

func (p *Panel) drop(text string) {
	p.explaining.Cancel()
	p.say(text)
	p.host.Draw(Name, nil, nil)
}

func (p *Panel) say(text string) {
	p.answer, p.home = nil, nil
	p.Causes.Say(text)
	p.Path.Say("")
	p.arrange(false)
}

func (p *Panel) arrange(withPath bool) {
	p.bar.Hidden, p.Path.Hidden = p.answer == nil, !withPath
	p.content.Refresh()
}

func (p *Panel) explain(w *workspace.Workspace, e *workspace.Entry) {
	q, finding, sets := p.asked.question(), p.asked.Finding, w.Sets()
	own := e.Tables
	p.isSettled = !own.Filling || own.Growing
	p.say("")
	p.host.Start(p.explaining, "explaining", func(ctx context.Context, _ stream.Progress) func() {
		set := why.Scheduling(sets, own, q)
		answer, err := why.Explain(ctx, set, q)
		if err = cmp.Or(err, set.Err()); err != nil {
			return func() { p.drop("There is no answer: " + err.Error()) }
		}
		causes, path := answer.Report(maxShown), plugins.Answer{}
		if len(causes.Tables) > 1 {
			causes.Tables, path.Tables = causes.Tables[:1], causes.Tables[1:]
		}
		for i := range causes.Tables {
			causes.Tables[i].Title = ""
			shortenTimes(&causes.Tables[i], answer.From)
		}
		for i := range path.Tables {
			shortenTimes(&path.Tables[i], answer.From)
		}
		// The summary says much the same as the finding, and the two would push the causes out of sight.
		if finding != "" {
			causes.Text, causes.Tables = finding, append(slices.Clip(causes.Tables), plugins.Table{Title: "In full", Note: causes.Text})
		}
		return func() {
			if set.Filling && !set.Growing {
				causes.Text = w.TablesNote() + "\n" + causes.Text
			}
			p.answer, p.home = answer, w.EntryOf(set.Stream)
			p.Causes.Set(causes, p.home.Clock())
			p.Path.Set(path, p.home.Clock())
			p.arrange(len(path.Tables) > 0)
			p.host.Draw(Name, p.home, func(s plugins.Stream) error {
				drawPath(s, answer)
				return nil
			})
		}
	})
}

// shortenTimes counts a table's times from the path's start, which leaves its names room.
func shortenTimes(t *plugins.Table, start model.Time) {
	for _, row := range t.Rows {
		for column, cell := range row.Cells {
			if cell.Kind == plugins.TimeCell {
				row.Cells[column], t.Columns[column] = plugins.Duration(model.Time(cell.Number)-start), "After"
			}
		}
	}
}

func withFinding(finding, summary string) string { return strings.TrimSpace(finding + "\n" + summary) }

// text is fit for a bug report: it has the file, the kernel and the times.
func (p *Panel) text() string {
	if p.answer == nil || p.asked == nil {
		return ""
	}
	report := p.answer.Report(maxCopied)
	report.Text = p.answer.Heading(p.home.Offset) + "\n\n" + withFinding(p.asked.Finding, report.Text)
	return p.home.Clock().AnswerText(report)
}
