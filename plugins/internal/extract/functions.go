package extract

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream/table"
)

// The patterns of the events that enter and leave a program's functions, and any.
const (
	UserCalls  = "lttng_ust_cyg_profile*:func_e*"
	CallEvents = "funcgraph_entry fgraph_retaddr_entry funcgraph_exit " + UserCalls
)

func (w *worker) functions(t *model.EventType) (record.Kind, reader) {
	kind := record.FuncEnter
	switch {
	case t.Name == "funcgraph_entry", t.Name == "fgraph_retaddr_entry", t.Matches("lttng_ust_cyg_profile*:func_entry"):
	case t.Name == "funcgraph_exit", t.Matches("lttng_ust_cyg_profile*:func_exit"):
		kind = record.FuncExit
	default:
		return 0, nil
	}
	function, depth := w.functionNames(t), fieldOf(t, "depth")
	called, returned := fieldOf(t, "calltime"), fieldOf(t, "rettime")
	return kind, func(r *record.Record, payload []byte) bool {
		r.Name, r.A, r.B = function(r, payload), depth.number(payload), table.Null
		// The tracer times calls in nanoseconds, whatever the trace's clock.
		if from, to := called.number(payload), returned.number(payload); from != table.Null && to >= from && w.stream.Unit == model.Nanoseconds {
			r.B, r.Track = to-from, table.TextID(from)
		}
		return true
	}
}

// functionNames returns what names a call's function. The kernel's are named by the
// trace, and a program's by the stream's symbols.
func (w *worker) functionNames(t *model.EventType) func(*record.Record, []byte) table.TextID {
	address, symbols := fieldOf(t, "func", "addr"), w.stream.Symbols
	told := w.symbols(address)
	if symbols == nil || !t.Matches(UserCalls) || !address.exists() {
		return func(_ *record.Record, payload []byte) table.TextID { return told(payload) }
	}
	type named struct {
		frame model.Frame
		name  table.TextID
	}
	var known memo[named]
	return func(r *record.Record, payload []byte) table.TextID {
		at := address.number(payload)
		frame := symbols.Locate(r.PID, r.Time, uint64(at))
		if last := known.get(at); last.name != 0 && last.frame == frame {
			return last.name
		}
		name := told(payload)
		if found := symbols.Resolve(frame); len(found) > 0 {
			name = w.texts.Intern(found[len(found)-1].Function)
		}
		return known.put(at, named{frame, name}).name
	}
}
