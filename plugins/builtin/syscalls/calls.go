package syscalls

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/internal/bytype"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/number"
	"github.com/tracefin/tracefin/plugins/internal/tally"
)

// noNumber stands for the number of a call whose event lacks it. The kernel also
// gives it to the exit of rt_sigreturn.
const noNumber = -1

// call is a system call, as one family of events knows it.
type call struct {
	*tally.Sum
	number int64
	// raw is set if its events tell only its number.
	raw bool
	// failures holds its label for each errno.
	failures map[int64]string
}

// sameAs reports whether two events may be of one call. The two families do not
// always agree on its name.
func (c *call) sameAs(other *call) bool {
	if c.raw || other.raw {
		return c.number == other.number || c.number == noNumber || other.number == noNumber
	}
	return c.Sum == other.Sum
}

// returns reports whether the call has an exit to wait for.
func (c *call) returns() bool {
	return c.Name != "exit" && c.Name != "exit_group" && !strings.HasSuffix(c.Name, "sigreturn")
}

// dialect is what a stream's events are called.
type dialect struct {
	entries, exits string
	// prefixes come before a call's name in that of an event.
	prefixes []string
}

func dialectOf(s plugins.Source) dialect {
	// Old releases of LTTng have one exit for all calls.
	if s.Has("exit_syscall") {
		return dialect{"sys_* compat_sys_*", "exit_syscall", []string{"sys_"}}
	}
	return dialect{
		"sys_enter sys_enter_* syscall_entry_* compat_syscall_entry_*", "sys_exit sys_exit_* syscall_exit_* compat_syscall_exit_*",
		[]string{"sys_enter_", "sys_exit_", "syscall_entry_", "syscall_exit_"},
	}
}

// catalogue tells which call an event is of.
type catalogue struct {
	dialect
	machine string
	sums    tally.Book
	// byType holds nil for a type that is raw.
	byType         *bytype.Map[*call]
	native, compat numbering
	id, arguments  *plugins.Field
}

// numbering is the raw calls of one width of program.
type numbering struct {
	names map[int]string
	calls map[int64]*call
}

func newCatalogue(s plugins.Source) catalogue {
	machine := architectureOf(s)
	native, compat := callNames(machine)
	return catalogue{
		dialect: dialectOf(s), machine: machine, byType: &bytype.Map[*call]{},
		native: numbering{native, map[int64]*call{}}, compat: numbering{compat, map[int64]*call{}},
		id: plugins.NewField("id"), arguments: plugins.NewField("args"),
	}
}

// callOf also keeps up whether the event's thread is of a 32-bit program.
func (c *catalogue) callOf(e *plugins.Event, compat *bool) *call {
	named, known := c.byType.Recent(e.Type)
	if !known {
		named = c.byType.Load(e.Type, func() *call { return c.namedCall(e) })
	}
	if named != nil {
		return named
	}
	if c.compat.names != nil && e.Type.Name == "sys_enter" {
		*compat = isCompat(c.arguments.Of(e), *compat)
	}
	numbers := &c.native
	if *compat {
		numbers = &c.compat
	}
	id, told := number.Int(c.id.Of(e))
	if !told {
		id = noNumber
	}
	raw := numbers.calls[id]
	if raw == nil {
		name := cmp.Or(numbers.names[int(id)], "syscall "+strconv.FormatInt(id, 10))
		if raw = (&call{Sum: c.sums.Of(name), number: id, raw: true}); len(numbers.calls) < tally.MostNames {
			numbers.calls[id] = raw
		}
	}
	return raw
}

// nameIn returns the call that a type is named after, or "".
func (c *catalogue) nameIn(t *model.EventType) string {
	for _, prefix := range c.prefixes {
		if name, found := strings.CutPrefix(strings.TrimPrefix(t.Name, "compat_"), prefix); found && name != "unknown" {
			return name
		}
	}
	return ""
}

func (c *catalogue) namedCall(e *plugins.Event) *call {
	name := c.nameIn(e.Type)
	if name == "" {
		return nil
	}
	named := &call{Sum: c.sums.Of(name), number: noNumber}
	// Old kernels call the number nr, as some calls do a later argument.
	if fields := e.Type.Decoder.Fields(); len(fields) > 0 && (fields[0].Name == "__syscall_nr" || fields[0].Name == "nr") {
		named.number = e.Type.Decoder.Value(e.Payload, 0).Int()
	}
	return named
}

func (c *catalogue) failureLabel(of *call, errno int64) string {
	label, known := of.failures[errno]
	if !known {
		if label = of.Name + " " + errnoName(c.machine, errno); of.failures == nil {
			of.failures = map[int64]string{}
		}
		of.failures[errno] = label
	}
	return label
}
