package window

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
	"github.com/tracefin/tracefin/app/internal/export"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets"
	"github.com/tracefin/tracefin/widgets/prompt"
)

const cannotExport = "Cannot export"

func (w *Window) chooseExport() {
	t, formats := w.current, export.Formats()
	excerpt := t.viewer.Excerpt()
	title := "Export the listed events (markers A and B would limit them)"
	if excerpt.Marked != nil {
		title = "Export the listed events between markers A and B"
	}
	described := map[export.Format]prompt.Item{
		export.Dat:     {Label: "trace.dat", Detail: "for tracefin, trace-cmd and KernelShark"},
		export.Chrome:  {Label: "Chrome JSON", Detail: "with the plugins' lanes, for Perfetto"},
		export.Parquet: {Label: "Parquet", Detail: "for DuckDB, pandas and Spark"},
		export.CSV:     {Label: "CSV", Detail: "for a spreadsheet"},
	}
	var items []prompt.Item
	for _, format := range formats {
		items = append(items, described[format])
	}
	prompt.Pick(w.window, prompt.Picker{Title: title, Items: items, Chosen: func(i int) {
		job := exportJob(t, excerpt, formats[i])
		if err := job.Check(); err != nil {
			w.showError(cannotExport, err)
			return
		}
		w.chooseOutput(title, t.beside("-export"+job.Format.Ending()), func(path string) { w.startExport(t, job, excerpt.Pending, path) })
	}})
}

func exportJob(t *tab, excerpt widgets.Excerpt, format export.Format) *export.Job {
	job := &export.Job{
		Format: format, Traces: t.traces, Whole: excerpt.Whole, Selected: excerpt.Listed, Limits: model.Selection{Span: excerpt.Marked},
		Plugins: excerpt.Analyses, Placed: map[*stream.Stream]export.Placement{},
	}
	for s, label := range excerpt.Labels {
		job.Placed[s] = export.Placement{Name: label, Offset: excerpt.Offsets[s]}
	}
	return job
}

func (w *Window) startExport(t *tab, job *export.Job, pending []engine.Job, path string) {
	if !slices.Contains(w.tabs, t) {
		w.showError(cannotExport, errors.New("the trace has been closed"))
		return
	}
	var open []string
	for _, other := range w.tabs {
		open = append(open, other.files...)
	}
	t.viewer.StartJob("exporting", func(ctx context.Context, progress stream.Progress) func() {
		if atomicfile.IsOneOf(path, open) {
			return func() { w.showError(cannotExport, fmt.Errorf("%s is a trace that is open", path)) }
		}
		job.Progress = progress
		notes, err := runExport(ctx, job, pending, path)
		return func() {
			if err != nil {
				w.showError(cannotExport, err)
			} else {
				w.banner.show(strings.Join(slices.Insert(notes, 0, "Exported "+path), "; ")+".", "", nil)
			}
		}
	})
}

// runExport first finishes the loading and the analyses that the export needs.
func runExport(ctx context.Context, job *export.Job, pending []engine.Job, path string) (notes []string, err error) {
	if err := job.Whole.Index(ctx); err != nil {
		return nil, err
	}
	if job.Format == export.Chrome {
		more, err := engine.RunJobs(ctx, pending, nil)
		if err != nil {
			return nil, err
		}
		job.Plugins = slices.Concat(job.Plugins, more)
		for _, fault := range job.Plugins.Faults() {
			notes = append(notes, fault.Error())
		}
	}
	told, err := job.Save(ctx, path)
	if len(job.Selected.Damage()) > 0 {
		told = append(told, "it holds only the intact part of a damaged trace")
	}
	return append(notes, told...), err
}
