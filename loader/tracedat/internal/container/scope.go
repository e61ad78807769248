package container

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"

	"github.com/tracefin/tracefin/model"
)

// Scope is what tracefin knew of a buffer when it wrote it, and the pages do not
// show. The zero value lacks nothing. Its times are corrected by the file's options.
type Scope struct {
	// ByTask, Tasks, Children and Filtered are as in stream.Omissions.
	ByTask   bool        `json:"by_task,omitempty"`
	Tasks    []model.PID `json:"tasks,omitempty"`
	Children bool        `json:"children,omitempty"`
	Filtered []string    `json:"filtered,omitempty"`
	// LeftOut lists the CPUs that were not recorded, and CutShort those whose last events are missing.
	LeftOut  []int `json:"left_out,omitempty"`
	CutShort []int `json:"cut_short,omitempty"`
	Gaps     []Gap `json:"gaps,omitempty"`
	// Renames holds the names of the tasks that have more than the one that is saved.
	Renames []Rename `json:"renames,omitempty"`
}

// Gap is a [model.Gap] as it is stored.
type Gap struct {
	CPU    int        `json:"cpu"`
	First  model.Time `json:"first"`
	Last   model.Time `json:"last"`
	Reason string     `json:"reason"`
}

// Rename is a task's name from a time on.
type Rename struct {
	PID   model.PID  `json:"pid"`
	Since model.Time `json:"since"`
	// Name is bytes because JSON's strings hold only UTF-8.
	Name []byte `json:"name"`
}

// IsZero reports whether there is nothing to store.
func (s *Scope) IsZero() bool {
	return !s.ByTask && len(s.Filtered)+len(s.LeftOut)+len(s.CutShort)+len(s.Gaps)+len(s.Renames) == 0
}

// OwnRecorder is the [Metadata.Recorder] of tracefin's recordings.
const OwnRecorder = "tracefin"

// ownMagic starts [OptionTracefin], in case someone else takes that id.
const ownMagic = "tracefin"

// ownVersion changes when an older tracefin would overlook something that a file lacks.
const ownVersion = 1

// maxOwnOption leaves room for the other options.
const maxOwnOption = MaxTable * 3 / 4

// ownOption is the JSON that follows the magic.
type ownOption struct {
	Version   int                     `json:"version"`
	Buffers   []namedScope            `json:"buffers,omitempty"`
	Processes map[model.PID]model.PID `json:"tgids,omitempty"`
	Mappings  []Mapping               `json:"mappings,omitempty"`
}

type namedScope struct {
	Name []byte `json:"name,omitempty"`
	Scope
}

// OwnOption returns tracefin's option for some scopes, by the names of their buffers.
// It has no data if there is nothing to say, which spares other readers a warning.
func OwnOption(scopes map[string]Scope, machine *Metadata) (Option, error) {
	own := ownOption{Version: ownVersion, Processes: machine.Processes, Mappings: machine.Mappings}
	for _, name := range slices.Sorted(maps.Keys(scopes)) {
		if scope := scopes[name]; !scope.IsZero() {
			own.Buffers = append(own.Buffers, namedScope{[]byte(name), scope})
		}
	}
	if len(own.Buffers)+len(own.Processes)+len(own.Mappings) == 0 && machine.Recorder != OwnRecorder {
		return Option{}, nil
	}
	text, err := json.Marshal(own)
	if len(text) > maxOwnOption {
		err = limit.Over("the list of gaps and task names", maxOwnOption, "bytes")
	}
	return Option{ID: OptionTracefin, Data: append([]byte(ownMagic), text...)}, err
}

// ReadOwnOption reports false if the data is someone else's.
func (f *File) ReadOwnOption(data []byte) bool {
	text, isOurs := bytes.CutPrefix(data, []byte(ownMagic))
	if !isOurs {
		return false
	}
	var own ownOption
	err := json.Unmarshal(text, &own)
	if own.Version != ownVersion && (err == nil || own.Version != 0) {
		err = fmt.Errorf("it has version %d, and this tracefin knows only %d", own.Version, ownVersion)
	}
	if f.isScopeLost = f.isScopeLost || err != nil; err != nil {
		f.Faults.Note(fmt.Errorf("the option that lists what the file lacks: %w", err))
		return true
	}
	f.Scopes, f.Processes, f.Mappings = map[string]Scope{}, own.Processes, own.Mappings
	for _, b := range own.Buffers {
		f.Scopes[string(b.Name)] = b.Scope
	}
	return true
}

// ScopeOf returns a buffer's, with its times as the events have them.
func (f *File) ScopeOf(b Buffer) Scope {
	if f.isScopeLost {
		return Scope{Gaps: []Gap{{model.AllCPUs, model.MinTime, model.MaxTime, model.GapDamage.String()}}}
	}
	scope := f.Scopes[b.Name]
	if !f.Clocks.IsAdopted || !f.Clocks.Converts(b.Clock) {
		return scope
	}
	scope.Gaps, scope.Renames = slices.Clone(scope.Gaps), slices.Clone(scope.Renames)
	for i := range scope.Gaps {
		gap := &scope.Gaps[i]
		gap.First, gap.Last = f.Clocks.convert(gap.First), f.Clocks.convert(gap.Last)
	}
	for i := range scope.Renames {
		scope.Renames[i].Since = f.Clocks.convert(scope.Renames[i].Since)
	}
	return scope
}
