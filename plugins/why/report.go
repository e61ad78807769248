package why

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/describe"
)

// Place returns where a segment is, for a link.
func (s *Segment) Place() *plugins.Place {
	return &plugins.Place{Start: s.From, End: s.To, CPU: s.CPU, PID: s.PID}
}

// Origin says which trace a set is of, for a bug report: its file, without the folder, and its kernel.
func Origin(set *tables.Set) string {
	origin := filepath.Base(set.Stream.File)
	for _, detail := range set.Stream.Details {
		if detail.Name == "kernel" {
			origin += ", " + detail.Value
		}
	}
	return origin
}

// Heading says which trace and times an answer is about, for a bug report. offset is how far its stream is shifted.
func (a *Answer) Heading(offset model.Time) string {
	unit := a.set.Stream.Unit
	return fmt.Sprintf("%s, from %s to %s", Origin(a.set), unit.Format(a.From.Add(offset)), unit.Format(a.To.Add(offset)))
}

// Unit returns that of the answer's times.
func (a *Answer) Unit() model.Unit { return a.set.Stream.Unit }

// Report returns the summary, a table of the longest so many causes, and one of the path's longest so many segments.
func (a *Answer) Report(rows int) plugins.Answer {
	causes := plugins.Table{Title: "Causes", Columns: []string{"Time", "Share", "Kind", "Name", "Longest at"}}
	var rest model.Time
	for i := range a.Causes {
		c := &a.Causes[i]
		if i >= rows {
			rest += c.Time
			continue
		}
		causes.Rows = append(causes.Rows, plugins.Row{Place: c.Longest.Place(), Cells: []plugins.Cell{
			plugins.Duration(c.Time), plugins.Share(int64(c.Time), int64(a.Time)), plugins.Text(string(c.Kind)), plugins.Text(c.Label()), plugins.Time(c.Longest.From),
		}})
	}
	if rest > 0 {
		causes.Rows = append(causes.Rows, plugins.Row{Cells: []plugins.Cell{
			plugins.Duration(rest), plugins.Share(int64(rest), int64(a.Time)), plugins.Text(""), plugins.Text(describe.Count(int64(len(a.Causes)-rows), "other")), plugins.Text(""),
		}})
	}
	report := plugins.Answer{Text: a.Summary, Place: &plugins.Place{Start: a.From, End: a.To, CPU: tables.NoCPU, PID: a.PID}}
	if len(a.Causes) > 0 {
		report.Tables = append(report.Tables, causes)
	}
	report.Tables = append(report.Tables, a.stackTables()...)
	if len(a.Path) > 1 && !a.Cut {
		report.Tables = append(report.Tables, a.pathTable(rows))
	}
	return report
}

// outline returns the path with the segments joined that only brief interrupts part, as each tick would.
func (a *Answer) outline() (joined []Segment) {
	const briefShare = 50
	for _, s := range a.Path {
		i := len(joined) - 1
		for i >= 0 && (joined[i].Kind == IRQ || joined[i].Kind == SoftIRQ) && joined[i].PID == s.PID {
			i--
		}
		if i >= 0 && i < len(joined)-1 {
			last := &joined[i]
			if pause := s.From - last.To; last.PID == s.PID && last.Kind == s.Kind && last.Name == s.Name && last.Named == s.Named &&
				pause <= (s.To-last.From)/briefShare && pause <= a.Time/briefShare/2 {
				last.To, joined = s.To, joined[:i+1]
				continue
			}
		}
		joined = append(joined, s)
	}
	return joined
}

func (a *Answer) pathTable(rows int) plugins.Table {
	path := plugins.Table{Title: "Path", Columns: []string{"At", "For", "Task", "Kind", "Name"}}
	shown := a.outline()
	all := len(shown)
	slices.SortStableFunc(shown, func(a, b Segment) int { return cmp.Compare(b.Length(), a.Length()) })
	if shown = shown[:min(len(shown), rows)]; len(shown) < all {
		path.Title = fmt.Sprintf("Path: the longest %d of %s", len(shown), describe.Count(int64(all), "segment"))
	}
	if all < len(a.Path) {
		path.Title += " (times include brief interrupts)"
	}
	slices.SortStableFunc(shown, func(a, b Segment) int { return cmp.Compare(a.From, b.From) })
	for i := range shown {
		s := &shown[i]
		name := s.Name
		if s.Named == s.PID {
			name = ""
		} else if s.Named != model.NoPID {
			name = describe.Task(s.Name, s.Named)
		}
		path.Rows = append(path.Rows, plugins.Row{Place: s.Place(), Cells: []plugins.Cell{
			plugins.Time(s.From), plugins.Duration(s.Length()), plugins.Text(describe.Task(s.Comm, s.PID)), plugins.Text(string(s.Kind)), plugins.Text(name),
		}})
	}
	return path
}
