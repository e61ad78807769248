package ctf

import (
	"cmp"
	"encoding/hex"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tracefin/tracefin/loader/ctf/record"
	"github.com/tracefin/tracefin/loader/symbols"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// LTTng-UST lists a program's files when tracing starts and after an exec, and
// tells of each library that is loaded later. Those events lie among the others,
// so the trace is read through for them when an address is first asked about.

type binaryAction uint8

const (
	noBinary binaryAction = iota
	listStarts
	binaryListed
	binaryLoaded
	binaryIdentified
	binaryUnloaded
)

var binaryActions = map[string]binaryAction{
	"lttng_ust_statedump:start":    listStarts,
	"lttng_ust_statedump:bin_info": binaryListed, "lttng_ust_statedump:build_id": binaryIdentified,
	"lttng_ust_lib:load": binaryLoaded, "lttng_ust_lib:build_id": binaryIdentified, "lttng_ust_lib:unload": binaryUnloaded,
	"lttng_ust_dl:dlopen": binaryLoaded, "lttng_ust_dl:dlmopen": binaryLoaded, "lttng_ust_dl:build_id": binaryIdentified,
}

// Limits on what is held of those events, and on what one search looks at.
const maxBinaryEvents, maxSearched, maxPathBytes = 1 << 20, 1 << 12, 1024

// binaryEvent is one of those events, and in the end a file that was mapped from its time on.
type binaryEvent struct {
	action        binaryAction
	process       model.PID
	time, until   model.Time
	base, size    uint64
	path, buildID string
	// fixed is set for a program that is not position-independent.
	fixed bool
}

// binaries is what each process had mapped, in the order of time.
type binaries struct {
	threads *stream.Tasks
	mapped  map[model.PID][]*binaryEvent
}

func (f *Folder) newSymbolizer(t *trace, events *eventTable, lanes []*lane) *symbols.Symbolizer {
	// A listing may lie in the folder that was opened, in the trace's own, or beside that.
	own := filepath.Join(f.root, t.folders[0])
	config := symbols.Config{
		Host: t.Environment["hostname"], Kernel: symbols.Kernel{Release: t.Environment["kernel_release"]},
		Beside: slices.Compact([]string{own, filepath.Dir(own), f.root}),
	}
	// The names of its calls come from outside the trace.
	config.Unwinds = slices.ContainsFunc(events.types, func(t *model.EventType) bool { return t.Matches("lttng_ust_cyg_profile*:func_entry") })
	if slices.ContainsFunc(events.roles, func(r role) bool { return r.binary > listStarts }) {
		found := sync.OnceValue(func() *binaries { return findBinaries(lanes, events.owner) })
		config.Locate = func(pid model.PID, t model.Time, address uint64) model.Frame { return found().locate(pid, t, address) }
	}
	return symbols.New(config)
}

func findBinaries(lanes []*lane, owner model.PID) *binaries {
	b, byLane := &binaries{threads: stream.NewTasks(nil), mapped: map[model.PID][]*binaryEvent{}}, make([][]*binaryEvent, len(lanes))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, l := range lanes {
		workers.Go(func() error {
			processes := processLog{tasks: b.threads, owner: owner}
			for r, payload := range l.events(l.blocks) {
				if processes.add(r, payload); r.role.binary != noBinary && len(byLane[i]) < maxBinaryEvents/len(lanes) {
					byLane[i] = append(byLane[i], readBinaryEvent(r, payload, owner))
				}
			}
			return nil
		})
	}
	_ = workers.Wait() // None fails.
	all := slices.Concat(byLane...)
	slices.SortStableFunc(all, func(a, b *binaryEvent) int { return cmp.Compare(a.time, b.time) })
	b.replay(all)
	return b
}

func readBinaryEvent(r *row, payload []byte, owner model.PID) *binaryEvent {
	value := func(name string) model.Value { return r.role.format.Value(payload, r.role.format.Index(name)) }
	short := func(b []byte) []byte { return b[:min(len(b), maxPathBytes)] }
	return &binaryEvent{
		action: r.role.binary, process: max(owner, r.role.task(payload, r.role.format.Index(record.ContextPrefix+"vpid"))),
		time: r.time, until: model.MaxTime, base: value("baddr").Uint(), size: value("memsz").Uint(),
		path: string(short(value("path").Bytes())), buildID: hex.EncodeToString(short(value("build_id").Bytes())),
		fixed: value("is_pic").Kind() != model.KindNone && value("is_pic").Uint() == 0,
	}
}

func (b *binaries) replay(events []*binaryEvent) {
	type list struct {
		since  model.Time
		byBase map[uint64]*binaryEvent
	}
	lists := map[model.PID]*list{}
	for _, e := range events {
		l := lists[e.process]
		if l == nil {
			// The first list is made while the program runs on, so it holds for earlier events too.
			l = &list{model.MinTime, map[uint64]*binaryEvent{}}
			lists[e.process] = l
		} else if e.action == listStarts && e.process != model.NoPID {
			for _, old := range l.byBase {
				old.until = e.time
			}
			l.since, l.byBase = e.time, map[uint64]*binaryEvent{}
		}
		switch known := l.byBase[e.base]; {
		case e.action == binaryListed || e.action == binaryLoaded:
			if known != nil && known.path == e.path {
				break
			}
			if known != nil {
				known.until = e.time
			} else if e.action == binaryListed {
				e.time = l.since
			}
			l.byBase[e.base], b.mapped[e.process] = e, append(b.mapped[e.process], e)
		case known != nil && e.action == binaryIdentified:
			known.buildID = e.buildID
		case known != nil && e.action == binaryUnloaded:
			known.until = e.time
			delete(l.byBase, e.base)
		}
	}
}

func (b *binaries) locate(pid model.PID, t model.Time, address uint64) model.Frame {
	found := b.find(b.threads.Process(pid, t), t, address)
	if found == nil {
		found = b.findAnywhere(address)
	}
	if found == nil {
		return model.Frame{Address: address}
	}
	frame := model.Frame{Address: address, Module: found.path, Offset: address - found.base, BuildID: found.buildID, Linked: true}
	if found.fixed {
		frame.Offset = address
	}
	return frame
}

func (b *binaries) find(process model.PID, t model.Time, address uint64) *binaryEvent {
	all := b.mapped[process]
	for _, m := range all[:min(len(all), maxSearched)] {
		if process != model.NoPID && address-m.base < m.size && m.time <= t && t < m.until {
			return m
		}
	}
	return nil
}

// findAnywhere is for events with no vpid context, where one process's files cannot be
// told from another's. It returns nil unless all that had the address agree.
func (b *binaries) findAnywhere(address uint64) (found *binaryEvent) {
	all := b.mapped[model.NoPID]
	if len(all) > maxSearched {
		return nil
	}
	for _, m := range all {
		if address-m.base >= m.size {
			continue
		}
		if found != nil && (m.base != found.base || m.path != found.path || m.buildID != found.buildID) {
			return nil
		}
		found = m
	}
	return found
}
