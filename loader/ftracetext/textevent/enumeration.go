package textevent

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// enumeration is the names of a field's values, where every kernel has the same.
// It lets a text that prints either give both.
type enumeration struct {
	// names is by value, or for flags by bit. An empty one is none.
	names   []string
	isFlags bool
}

func enumerated(names string) *enumeration { return &enumeration{names: strings.Split(names, ",")} }

var (
	softirqNames = enumerated("HI,TIMER,NET_TX,NET_RX,BLOCK,IRQ_POLL,TASKLET,SCHED,HRTIMER,RCU")
	timerModes   = enumerated("ABS,REL,ABS|PINNED,REL|PINNED,ABS|SOFT,REL|SOFT,ABS|PINNED|SOFT,REL|PINNED|SOFT," +
		"ABS|HARD,REL|HARD,ABS|PINNED|HARD,REL|PINNED|HARD")
	clocks = enumerated("CLOCK_REALTIME,CLOCK_MONOTONIC,,,,,,CLOCK_BOOTTIME,,,,CLOCK_TAI")
	// The wakeup tracers record the index of a state's letter.
	tracerStates = enumerated("R,S,D,T,t,X,Z,P,I")
	socketStates = enumerated(",TCP_ESTABLISHED,TCP_SYN_SENT,TCP_SYN_RECV,TCP_FIN_WAIT1,TCP_FIN_WAIT2,TCP_TIME_WAIT,TCP_CLOSE," +
		"TCP_CLOSE_WAIT,TCP_LAST_ACK,TCP_LISTEN,TCP_CLOSING,TCP_NEW_SYN_RECV")
	families = enumerated(",,AF_INET,,,,,,,,AF_INET6")
)

// enumerations is by event and field, or by system and field.
var enumerations = map[string]*enumeration{
	"softirq_raise.vec": softirqNames, "softirq_entry.vec": softirqNames, "softirq_exit.vec": softirqNames,
	"irq_handler_exit.ret": enumerated("unhandled,handled"), "timerlat.context": enumerated("irq,thread,user-ret"),
	"hrtimer_start.mode": timerModes, "hrtimer_init.mode": timerModes, "hrtimer_setup.mode": timerModes, "timer.clockid": clocks,
	"ftrace.prev_state": tracerStates, "ftrace.next_state": tracerStates,
	"sock.oldstate": socketStates, "sock.newstate": socketStates, "tcp.state": socketStates, "sock.family": families, "tcp.family": families,
	"contention_begin.flags": {names: []string{"SPIN", "READ", "WRITE", "RT", "PERCPU", "MUTEX"}, isFlags: true},
}

// value returns a name that it does not know as text.
func (e *enumeration) value(text []byte) model.Value {
	index := func(name []byte) int {
		return slices.IndexFunc(e.names, func(known string) bool { return known == string(name) && known != "" })
	}
	if number := guess(text); number.Kind() != model.KindText {
		return model.IntValue(number.Int())
	}
	if !e.isFlags {
		if i := index(text); i >= 0 {
			return model.IntValue(int64(i))
		}
		return model.TextValue(text)
	}
	var n int64
	for name := range bytes.SplitSeq(text, []byte("|")) {
		if bit := index(name); bit >= 0 {
			n |= 1 << bit
		} else if len(name) > 0 && !hasBase(name) {
			return model.TextValue(text)
		} else {
			n |= guess(name).Int()
		}
	}
	return model.IntValue(n)
}

func (e *enumeration) appendName(dst []byte, n uint64) []byte {
	start := len(dst)
	for i, name := range e.names {
		if e.isFlags && n>>i&1 != 0 || !e.isFlags && n == uint64(i) {
			if len(dst) > start {
				dst = append(dst, '|')
			}
			dst = append(dst, name...)
		}
	}
	return dst
}
