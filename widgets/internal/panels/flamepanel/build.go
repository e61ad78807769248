package flamepanel

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/flameview"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// Tables that still grow are read again after a rest this many times as long as that took.
const restPerRun = 5

// request is what a worker needs to make a profile.
type request struct {
	choices
	sets    []*tables.Set
	offsets map[*stream.Stream]model.Time
	filters map[*stream.Stream]string
	// span is nil if nothing is marked.
	span *model.Span
}

func (p *Panel) request() request {
	w := p.host.Workspace()
	r := request{choices: p.choices, offsets: map[*stream.Stream]model.Time{}, filters: map[*stream.Stream]string{}}
	for _, e := range w.Analysed() {
		r.sets, r.offsets[e.Source], r.filters[e.Source] = append(r.sets, e.Tables), e.Offset, w.FilterOf(e)
	}
	if span, marked := w.Marked(); marked {
		r.span = &span
	}
	return r
}

func (p *Panel) build() {
	r, note := p.request(), p.host.Workspace().TablesNote()
	if p.tasks.SetText(kit.Name(r.taskTitle())); len(r.sets) == 0 || p.host.Workspace().TablesErr() != nil {
		p.building.Cancel()
		p.isBuilding = false
		p.say(note)
		return
	}
	if p.isBuilding = true; p.profile == nil {
		p.say("Merging the stacks…")
	}
	p.host.Start(p.building, "merging stacks", func(ctx context.Context, _ stream.Progress) func() {
		began := time.Now()
		profile, sentence := r.build(ctx)
		rest := restPerRun * time.Since(began)
		return func() {
			p.isBuilding, p.rested, p.Kinds.Selected = false, time.Now().Add(rest), flameview.KindTitles[slices.Index(flameview.Kinds, r.Kind)]
			if p.Kinds.Refresh(); profile == nil {
				p.say(strings.TrimSpace(note + " " + sentence))
				p.mark("", nil)
				return
			}
			p.profile, p.heading = profile, strings.TrimSpace(note+" "+sentence)
			p.showButtons()
			p.arrange(nil)
		}
	})
}

// build settles the kind, and returns the profile with what it is of, or else why there is none.
func (r *request) build(ctx context.Context) (_ *flame.Profile, sentence string) {
	if r.Kind = cmp.Or(r.Kind, append(flame.Kinds(r.sets), flame.Wait)[0]); !r.Kind.IsIn(r.sets) {
		return nil, "The trace has nothing for this graph: " + r.Kind.Advice() + "."
	}
	q, scope := r.query()
	profile, err := flame.Build(ctx, r.sets, q)
	if err != nil {
		return nil, "There is no graph: " + err.Error() + "."
	}
	sentence = profile.Title() + scope + ": " + profile.Unit.Format(profile.Total.Value) + "."
	// A wait's innermost frame is its waker, and no function.
	if r.Kind != flame.Wait && profile.Total.Value > 0 {
		hottest, own := profile.Hottest()
		sentence += fmt.Sprintf(" Hottest: %s, with %s itself.", kit.Name(hottest.Name), flame.Share(own.Value, profile.Total.Value))
	}
	sentence = strings.Join(slices.Concat([]string{sentence}, r.leftOut(q), profile.Notes), " ")
	if profile.Total.Value == 0 {
		return nil, sentence
	}
	return profile, sentence
}

// query also returns some words on what it selects.
func (r *request) query() (q flame.Query, scope string) {
	chosen := model.Selection{Span: r.span}
	if r.Event != "" && r.Kind == flame.CPU {
		chosen.Events = []string{r.Event}
	}
	if r.Process {
		chosen.Filter, _ = model.ParseFilter(fmt.Sprintf("tgid == %[1]d || pid == %[1]d", r.PID)) // It is sound.
	} else if r.PID > 0 {
		chosen.PIDs = []model.PID{r.PID}
	}
	if r.span != nil {
		scope = " between the markers"
	}
	q = flame.Query{
		Kind: r.Kind, Selections: []model.Selection{chosen}, Filters: map[*stream.Stream]*model.Filter{},
		Offset: func(s *stream.Stream) model.Time { return r.offsets[s] },
	}
	for s, text := range r.filters {
		if filter, err := model.ParseFilter(text); text != "" && err == nil && r.Kind.Check(model.Selection{Filter: filter}) == nil {
			q.Filters[s] = filter
		}
	}
	if len(q.Filters) > 0 {
		scope += ", filtered"
	}
	return q, scope
}

func (r *request) leftOut(q flame.Query) []string {
	for s, text := range r.filters {
		if text != "" && q.Filters[s] == nil {
			return []string{"The filters do not apply, as they name fields of events."}
		}
	}
	return nil
}

const allTasks = "All tasks"

func (r *request) taskTitle() string {
	if r.PID == 0 || len(r.sets) == 0 {
		return allTasks
	}
	set := r.sets[max(slices.IndexFunc(r.sets, func(set *tables.Set) bool { return set.Series(tables.Threads, int64(r.PID)) != nil }), 0)]
	return titleOf(set, r.PID, r.Process)
}

func titleOf(set *tables.Set, pid model.PID, isProcess bool) string {
	title := describe.Task(set.Comm(pid, model.MaxTime), pid)
	if isProcess {
		return "process " + title
	}
	return title
}

// pickTask lists each process that has several threads, and each task.
func (p *Panel) pickTask() {
	type choice struct {
		pid       model.PID
		isProcess bool
	}
	sets := p.request().sets
	p.listing.Start(func(_ context.Context, show func(func())) {
		items, all, listed := []prompt.Item{{Label: allTasks}}, []choice{{}}, map[choice]bool{}
		for _, set := range sets {
			for _, lives := range set.Tables[tables.Threads].All() {
				pid := model.PID(lives.Key().ID)
				for _, c := range []choice{{set.Stream.Tasks.Process(pid, model.MaxTime), true}, {pid, false}} {
					if c.pid > model.Idle && (!c.isProcess || c.pid != pid) && !listed[c] {
						listed[c], all, items = true, append(all, c), append(items, prompt.Item{Label: model.Printable(titleOf(set, c.pid, c.isProcess))})
					}
				}
			}
		}
		show(func() {
			prompt.Pick(p.host.Window(), prompt.Picker{Title: "The stacks of", Items: items, Chosen: func(i int) {
				p.PID, p.Process = all[i].pid, all[i].isProcess
				p.build()
			}})
		})
	})
}

func (p *Panel) pickEvent() {
	events := p.profile.Events
	items := make([]prompt.Item, len(events))
	for i, event := range events {
		items[i].Label = model.Printable(event)
	}
	prompt.Pick(p.host.Window(), prompt.Picker{Title: "The samples of", Items: items, Chosen: func(i int) {
		p.Event = events[i]
		p.build()
	}})
}
