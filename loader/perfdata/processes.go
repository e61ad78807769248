package perfdata

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// process is one life of a process id. It starts with what its parent had mapped.
type process struct {
	born   model.Time
	parent model.PID
	space  addressSpace
}

// maxAncestors ends a search through parents that damage has put in a circle.
const maxAncestors = 256

func (t *taskTable) addProcess(id, parent model.PID, born model.Time) {
	if t.processes == nil {
		t.processes = map[model.PID][]*process{}
	}
	if t.admit() {
		t.processes[id] = append(t.processes[id], &process{born: born, parent: parent})
	}
}

func (t *taskTable) addMapping(id model.PID, m mapping, o object) (added bool) {
	if t.mappings == nil {
		t.mappings = map[model.PID][]mapping{}
	}
	if m.object = t.internObject(o); m.object == nil || !t.admit() {
		return false
	}
	t.mappings[id] = append(t.mappings[id], m)
	return true
}

func (t *taskTable) placeMappings() {
	if t.processes == nil {
		t.processes = map[model.PID][]*process{}
	}
	for _, lives := range t.processes {
		slices.SortStableFunc(lives, func(a, b *process) int { return cmp.Compare(a.born, b.born) })
	}
	for id, mappings := range t.mappings {
		t.processes[id] = slices.Insert(t.processes[id], 0, &process{born: math.MinInt64, parent: model.NoPID})
		for _, m := range mappings {
			t.processAt(id, m.time).space.add(m)
		}
		for _, life := range t.processes[id] {
			life.space.seal()
		}
		delete(t.mappings, id)
	}
}

func (t *taskTable) processAt(id model.PID, time model.Time) *process {
	lives := t.processes[id]
	if after := sort.Search(len(lives), func(i int) bool { return lives[i].born > time }); after > 0 {
		return lives[after-1]
	}
	return nil
}

// findMapping returns what a process had at an address at some time, or nil.
func (t *taskTable) findMapping(id model.PID, address uint64, time model.Time) *mapping {
	s := search{address: address}
	for range maxAncestors {
		life := t.processAt(id, time)
		if life == nil {
			break
		}
		if m := s.in(life.space, time); m != nil {
			return m
		}
		id, time = life.parent, life.born
	}
	return nil
}
