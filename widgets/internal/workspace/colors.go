package workspace

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// nameColors sets the busiest tasks' names apart. It is nil for one file, whose pids will do.
func (w *Workspace) nameColors() painter.NameColors {
	if len(w.files) < 2 {
		return nil
	}
	const maxProcesses, maxThreads = 20, 20
	colors := painter.NameColors{}
	for _, e := range w.Entries {
		for _, process := range e.tasks[:min(len(e.tasks), maxProcesses)] {
			for _, thread := range process.Threads[:min(len(process.Threads), maxThreads)] {
				if !colors.Add(e.Source.Tasks.Name(thread.PID, model.MaxTime)) {
					return colors
				}
			}
		}
	}
	return colors
}
