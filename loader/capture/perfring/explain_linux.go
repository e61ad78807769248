package perfring

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// filterError is the kernel's refusal of an event's filter.
type filterError struct{ cause error }

func (e *filterError) Error() string { return e.cause.Error() }

// setting reads one of the kernel's sysctls.
func setting(proc fs.FS, name string) (value int, ok bool) {
	text, err := fs.ReadFile(proc, "sys/kernel/"+name)
	if err == nil {
		value, err = strconv.Atoi(strings.TrimSpace(string(text)))
	}
	return value, err == nil
}

// explain says what to do about an event that the kernel refused.
func (p *plan) explain(e event, err error) error {
	var filter *filterError
	if errors.As(err, &filter) {
		return fmt.Errorf("the kernel refuses the filter %q for %s: check it against the event's fields (%w)", e.filter, e.name, err)
	}
	return fmt.Errorf("perf cannot record %s: %s (%w)", e.name, p.advice(e, err), err)
}

func (p *plan) advice(e event, err error) string {
	isTracepoint := e.attr.Type == unix.PERF_TYPE_TRACEPOINT
	switch {
	case errors.Is(err, fs.ErrPermission):
		return p.permissionAdvice()
	case errors.Is(err, unix.ENOSYS):
		return "this kernel has no perf events, so use the ftrace source"
	case errors.Is(err, unix.EMFILE), errors.Is(err, unix.ENFILE):
		return "it takes a file for each event, CPU and thread, so choose fewer or raise `ulimit -n`"
	case isTracepoint && errors.Is(err, unix.EINVAL) && (p.Clock == "boot" || p.Clock == "tai"):
		return "the kernel keeps the clock " + p.Clock + " from tracepoints, so choose perf, mono or mono_raw, or use the ftrace source"
	case isTracepoint:
		return "leave it out, or use the ftrace source"
	case p.Overwrite && errors.Is(err, unix.EINVAL):
		return "its flight recorder needs Linux 4.7, so use the ftrace source"
	}
	return "use the ftrace source"
}

func (p *plan) permissionAdvice() string {
	level, ok := setting(p.proc, "perf_event_paranoid")
	if ok && level > -1 && unix.Geteuid() != 0 {
		return fmt.Sprintf("record as root or with CAP_PERFMON, or lower the sysctl kernel.perf_event_paranoid from %d to -1", level)
	}
	return "record as root, outside any container; if you do, kernel lockdown or a security module forbids it"
}
