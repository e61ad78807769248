package perfdata

import (
	"fmt"
	"slices"
	"strings"
)

// The sources of events that every kernel numbers alike.
const (
	kindHardware   = 0
	kindSoftware   = 1
	kindTracepoint = 2
)

// perfSystem is the system of the events that are not tracepoints.
const perfSystem = "perf"

// defaultClock is what ftrace calls the clock that perf uses unless told otherwise.
const defaultClock = "perf"

// clockName returns ftrace's name for a POSIX clock, so that files on one clock agree.
func clockName(id uint32) string {
	if name, ok := map[uint32]string{0: "realtime", 1: "mono", 4: "mono_raw", 7: "boot", 11: "tai"}[id]; ok {
		return name
	}
	return fmt.Sprintf("clock %d", int32(id))
}

// genericNames holds the events of a source by number, for a file that lacks their names.
var genericNames = map[uint32][]string{
	kindHardware: {
		"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses", "bus-cycles",
		"stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
	},
	kindSoftware: {
		"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations", "minor-faults", "major-faults",
		"alignment-faults", "emulation-faults", "dummy", "bpf-output", "cgroup-switches",
	},
}

// systemAndName names an event that has no format.
func (a *attr) systemAndName() (system, name string) {
	system, name, qualified := strings.Cut(a.name, ":")
	switch generic := genericNames[a.kind]; {
	case a.kind == kindTracepoint && qualified:
		name, _, _ = strings.Cut(name, "/")
		return system, name
	case a.name != "":
		return perfSystem, withoutSettings(a.name, generic)
	case a.kind == kindTracepoint:
		return perfSystem, fmt.Sprintf("tracepoint_%d", a.config)
	case a.config < uint64(len(generic)):
		return perfSystem, generic[a.config]
	}
	return perfSystem, fmt.Sprintf("type_%d_config_%#x", a.kind, a.config)
}

// withoutSettings turns "cycles/period=1000/u" into "cycles:u". In a name that
// is not a generic event's, it is the part between the slashes that tells the event.
func withoutSettings(name string, generic []string) string {
	parts := strings.Split(name, "/")
	if len(parts) != 3 || !slices.Contains(generic, parts[0]) {
		return name
	}
	return strings.TrimSuffix(parts[0]+":"+parts[2], ":")
}
