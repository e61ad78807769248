package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/state"
)

const sharkType = "kshark.config.session"

// sharkSession is the part of a KernelShark 2 session that matters here.
type sharkSession struct {
	Streams []sharkStream `json:"data streams"`
	Model   struct {
		Range []model.Time `json:"range"`
	} `json:"Model"`
	Markers     sharkMarkers      `json:"Markers"`
	ComboPlots  []json.RawMessage `json:"ComboPlots"`
	UserPlugins struct {
		Files []json.RawMessage `json:"obj. files"`
	} `json:"User Plugins"`
}

type sharkStream struct {
	Data struct {
		File string `json:"file"`
		Name string `json:"name"`
	} `json:"data"`
	Filters     sharkFilters `json:"filters"`
	Calibration []model.Time `json:"calib. array"`
	CPUPlots    []int        `json:"CPUPlots"`
	TaskPlots   []int        `json:"TaskPlots"`
}

func importShark(ctx context.Context, at place, text []byte) (Session, []string, error) {
	shark, err := decode[sharkSession](text)
	switch {
	case err != nil:
		return Session{}, nil, err
	case shark.Streams == nil:
		return Session{}, nil, errors.New(`it has no "data streams"; only sessions of KernelShark 2 can be imported`)
	case len(shark.Streams) > maxStreams:
		return Session{}, nil, fmt.Errorf("it has more than the %d streams that a session may have", maxStreams)
	case shark.conditionBytes() > maxExpression:
		return Session{}, nil, fmt.Errorf("its advanced filters are longer than the %d KB that a session may have", maxExpression>>10)
	}
	saved, dropped := shark.translate()
	s, notes, err := restore(at, saved)
	if err != nil {
		return Session{}, nil, err
	}
	notes = append(notes, dropped...)
	if err := shark.Markers.place(ctx, &s, len(shark.Streams)); ctx.Err() != nil {
		return Session{}, nil, ctx.Err()
	} else if err != nil {
		notes = append(notes, fmt.Sprintf("KernelShark keeps markers as row numbers, and not all could be placed: %v.", err))
	}
	return s, notes, nil
}

func (k *sharkSession) conditionBytes() (n int) {
	for _, from := range k.Streams {
		for _, condition := range from.Filters.Advanced {
			n += len(condition.Text)
		}
	}
	return n
}

// translate returns all of the session but its markers, and notes on what has
// no counterpart.
func (k *sharkSession) translate() (saved document, notes []string) {
	latest := map[string]int{}
	listed := map[state.StreamID]bool{}
	for _, from := range k.Streams {
		shown := state.Stream{StreamID: state.StreamID{Name: from.Data.Name}, Lanes: from.lanes()}
		if shown.Name == "top buffer" || shown.Name == "" {
			shown.Name = "top"
		}
		var open bool
		// A buffer comes a second time if its file was appended to itself.
		if shown.File, open = latest[from.Data.File]; !open || listed[shown.StreamID] {
			shown.File, latest[from.Data.File] = len(saved.Files), len(saved.Files)
			saved.Files = append(saved.Files, reference{Path: from.Data.File})
		}
		listed[shown.StreamID] = true
		if len(from.Calibration) == 1 {
			shown.Offset = from.Calibration[0]
		} else if len(from.Calibration) > 1 {
			notes = append(notes, "A clock calibration that is not a plain offset was left out.")
		}
		filters, dropped := from.Filters.translate(shown.StreamID)
		saved.State.Streams = append(saved.State.Streams, shown)
		saved.State.Filters = append(saved.State.Filters, filters...)
		notes = append(notes, dropped...)
	}
	if r := k.Model.Range; len(r) == 2 && r[0] != r[1] {
		saved.State.View = &state.Range{From: r[0], To: r[1]}
	}
	if len(k.ComboPlots) > 0 {
		notes = append(notes, "KernelShark's KVM combo plots have no counterpart and were left out.")
	}
	if len(k.UserPlugins.Files) > 0 {
		notes = append(notes, "KernelShark's plugins do not run in tracefin and were left out.")
	}
	said := map[string]bool{}
	return saved, slices.DeleteFunc(notes, func(note string) bool { return !isNew(said, note) })
}

// lanes is never nil, which would stand for every CPU.
func (k *sharkStream) lanes() []state.Lane {
	lanes := []state.Lane{}
	for _, cpu := range k.CPUPlots {
		lanes = append(lanes, state.Lane{Kind: state.CPULane, Number: cpu})
	}
	for _, pid := range k.TaskPlots {
		lanes = append(lanes, state.Lane{Kind: state.TaskLane, Number: pid})
	}
	return lanes
}
