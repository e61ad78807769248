package tracedat

import (
	"slices"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Scope is what a buffer lacks that its pages do not show. tracefin stores it in an
// option of its own.
type Scope = container.Scope

// addOmissions gives a stream what a scope tells before any page is read.
func addOmissions(s *stream.Stream, scope Scope) {
	omits := &s.Omits
	if scope.ByTask {
		omits.ByTask, omits.Tasks, omits.Children = true, slices.Sorted(slices.Values(scope.Tasks)), scope.Children
	}
	omits.Filtered = append(omits.Filtered, scope.Filtered...)
	for _, cpu := range scope.LeftOut {
		omits.Gaps = append(omits.Gaps, model.Gap{CPU: cpu, Span: model.AllTime(), Reason: model.GapLeftOut})
	}
	for _, gap := range scope.Gaps {
		reason, known := model.ParseGapReason(gap.Reason)
		if !known {
			reason = model.GapLeftOut
		}
		omits.Gaps = append(omits.Gaps, model.Gap{CPU: gap.CPU, Span: model.Span{First: gap.First, Last: gap.Last}, Reason: reason})
	}
	omits.Gaps = slices.DeleteFunc(omits.Gaps, func(gap model.Gap) bool {
		return gap.CPU < model.AllCPUs || gap.CPU >= container.MaxCPUs || gap.Span.Empty()
	})
}

// missingCPUs returns a gap for each CPU that had events, or may have, and has no lane.
func (m *streamMaker) missingCPUs(b container.Buffer, scope Scope, s *stream.Stream) (gaps []model.Gap) {
	f, stats, done := m.file, m.stats[b.Name], map[int]bool{}
	for _, cpu := range s.CPUs {
		done[cpu.Number] = true
	}
	for _, cpu := range scope.LeftOut {
		done[cpu] = true
	}
	add := func(cpu int, reason model.GapReason) {
		if !done[cpu] && cpu >= 0 && cpu < container.MaxCPUs && m.missing < container.MaxLanes {
			done[cpu], gaps = true, append(gaps, model.Gap{CPU: cpu, Span: model.AllTime(), Reason: reason})
			m.missing++
		}
	}
	for _, cpu := range scope.CutShort {
		add(cpu, model.GapCutShort)
	}
	for _, cpu := range b.CPUs {
		if cpu.Apart != nil {
			add(cpu.Number, model.GapCutShort)
		}
	}
	// trace-cmd split keeps the statistics of the CPUs that it leaves out.
	reason := model.GapLeftOut
	if len(f.Damage()) > 0 {
		reason = model.GapCutShort
	}
	for _, cpu := range stats.CPUs {
		add(cpu, reason)
	}
	// Recorders store the CPUs in ascending order, so a cut costs all that follow.
	for cpu := f.CPUs - 1; b.IsCut && len(stats.Listed) == 0 && cpu >= 0 && !done[cpu] && m.missing < container.MaxLanes; cpu-- {
		add(cpu, model.GapCutShort)
	}
	// Before it had an option of its own, tracefin showed a CPU mask only by the statistics that it stored.
	for cpu := 0; f.Recorder == container.OwnRecorder && f.Scopes == nil && len(stats.Listed) > 0 && cpu < stats.Listed[len(stats.Listed)-1].CPU; cpu++ {
		if _, isListed := stats.Of(cpu); !isListed {
			add(cpu, model.GapLeftOut)
		}
	}
	return gaps
}

// endGap returns why the last events of a CPU are missing, and false if they are not.
func endGap(cpu container.CPUData, isCutShort bool, stats container.CPUStats) (model.GapReason, bool) {
	if isCutShort || cpu.Apart != nil {
		return model.GapCutShort, true
	}
	// A full buffer that may not be overwritten drops new events, and marks no page.
	return model.GapLost, stats.Dropped > 0
}
