package why

import (
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/describe"
)

// Priority returns the kernel's number for a priority as users set it, such as
// "FIFO 90" or "nice 0", or "" if it is not known. The events do not tell FIFO from round-robin.
func Priority(number int) string {
	const highestRT, niceZero = 99, 120
	switch {
	case number == tables.NoPriority:
		return ""
	case number < 0:
		return "deadline"
	case number <= highestRT:
		return fmt.Sprint("FIFO ", highestRT-number)
	default:
		return fmt.Sprint("nice ", number-niceZero)
	}
}

// Label returns a task as in "client-812 (FIFO 70)".
func Label(comm string, pid model.PID, priority int) string {
	if priority == tables.NoPriority {
		return describe.Task(comm, pid)
	}
	return describe.Task(comm, pid) + " (" + Priority(priority) + ")"
}

func (l Link) label() string { return Label(l.Comm, l.PID, l.Priority) }

// Label returns a cause's name for people, with a task's pid and priority.
func (c *Cause) Label() string {
	if c.PID == model.NoPID {
		return c.Name
	}
	return Label(c.Name, c.PID, c.Longest.Priority)
}

// Phrase says what a cause did to the task asked about, which it calls "it": as in
// "it waited for server-90 (nice 0), which backup-77 (FIFO 40) kept off CPU 0".
func (c *Cause) Phrase(unit model.Unit) string {
	if len(c.Chain) < 2 {
		return c.deed(unit, "it", "it")
	}
	// A long chain is told by its two ends.
	const maxLinks = 4
	var text strings.Builder
	text.WriteString("it")
	for i := 1; i < len(c.Chain); i++ {
		if i == maxLinks-1 && len(c.Chain) > maxLinks+1 {
			fmt.Fprintf(&text, ", through %d more tasks,", len(c.Chain)-maxLinks)
			i = len(c.Chain) - 1
		}
		switch waiter := c.Chain[i-1]; {
		case waiter.Lock != "":
			fmt.Fprintf(&text, " waited for a lock (%s) of %s", waiter.Lock, c.Chain[i].label())
		case waiter.Binder:
			text.WriteString(" waited for a binder reply from " + c.Chain[i].label())
		case waiter.Work != "":
			fmt.Fprintf(&text, " waited for the work item %s on %s", waiter.Work, c.Chain[i].label())
		default:
			text.WriteString(" waited for " + c.Chain[i].label())
		}
		if i+1 < len(c.Chain) {
			text.WriteString(", which")
		}
	}
	return text.String() + ", " + c.deed(unit, "which", "")
}

// deed says what happened to the task on the path. With no object, the subject goes first.
func (c *Cause) deed(unit model.Unit, subject, object string) string {
	s := &c.Longest
	done := func(by, verb, rest string) string {
		if object == "" {
			return strings.Join([]string{subject, by, verb, rest}, " ")
		}
		return strings.Join([]string{by, verb, object, rest}, " ")
	}
	switch {
	case s.Late > 0 && c.Kind != Timer && c.Kind != Unknown:
		return fmt.Sprintf("%s had a timer that fired %s late, while CPU %d was with %s and took no interrupt", subject, unit.FormatDuration(s.Late), s.CPU, c.holder())
	case c.Kind == Running:
		return subject + " ran"
	case c.Kind == Preempted, c.Kind == IRQ, c.Kind == SoftIRQ:
		return done(c.Label(), "kept", fmt.Sprint("off CPU ", s.CPU))
	case c.Kind == Idle && c.Name == Throttling:
		return fmt.Sprintf("%s was throttled while CPU %d idled", subject, s.CPU)
	case c.Kind == Idle:
		return fmt.Sprintf("%s waited for CPU %d to leave idle", subject, s.CPU)
	case c.Kind == Timer:
		return subject + " slept until its timer"
	case c.Kind == Disk && s.Queued > 0:
		return fmt.Sprintf("%s waited for disk %s, where the longest request took %s after %s in the queue",
			subject, c.Name, unit.FormatDuration(s.Served), unit.FormatDuration(s.Queued))
	case c.Kind == Disk && s.Served > 0:
		return fmt.Sprintf("%s waited for disk %s, where the longest request took %s", subject, c.Name, unit.FormatDuration(s.Served))
	case c.Kind == Disk:
		return fmt.Sprintf("%s waited for a disk (%s)", subject, c.Name)
	case c.Kind == Network:
		return fmt.Sprintf("%s waited for the network (%s)", subject, c.Name)
	case c.Kind == Device:
		return fmt.Sprintf("%s waited for a device (%s)", subject, c.Name)
	case c.Kind == Host:
		return fmt.Sprintf("%s was on vCPU %d, which the host was not running (%s)", subject, s.CPU, c.Name)
	case object == "":
		return fmt.Sprintf("of which the trace tells no more (%s)", c.Name)
	default:
		return fmt.Sprintf("the trace does not tell why (%s)", c.Name)
	}
}

func (c *Cause) holder() string {
	if c.Kind == Idle {
		return "the idle task"
	}
	return c.Label()
}

// summary puts an answer in a few sentences: the range, and its largest parts.
func (w *Walker) summary(a *Answer, parts []Cause) string {
	const maxParts, leastPercent = 3, 5
	unit, priority := w.Set.Stream.Unit, tables.NoPriority
	if len(parts) > 0 {
		priority = parts[0].Chain[0].Priority
	}
	var text strings.Builder
	switch who := Label(a.Comm, a.PID, priority); {
	case a.Count > 1:
		fmt.Fprintf(&text, "The %d runs of %s took %s in all, and %s had the longest.", a.Count, a.About, unit.FormatDuration(a.Time), who)
	case a.About != "":
		fmt.Fprintf(&text, "%s spent %s in %s.", who, unit.FormatDuration(a.Time), a.About)
	default:
		fmt.Fprintf(&text, "This covers %s of %s.", unit.FormatDuration(a.Time), who)
	}
	onCPU := false
	for i := range parts[:min(len(parts), maxParts)] {
		if percent := 100 * float64(parts[i].Time) / float64(a.Time); i == 0 || percent >= leastPercent {
			fmt.Fprintf(&text, " For %s (%.0f %%) %s.", unit.FormatDuration(parts[i].Time), percent, parts[i].Phrase(unit))
			onCPU = onCPU || parts[i].Kind == Running || parts[i].Kind == Preempted
		}
	}
	if onCPU && w.Interrupts == nil {
		text.WriteString(" Interrupts were not recorded, so their time counts as the tasks'.")
	}
	if len(a.Missing) > 0 {
		text.WriteString(" To explain more, record " + strings.Join(a.Missing, ", ") + ".")
	}
	return text.String()
}
