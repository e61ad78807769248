package script

import (
	"math"

	"go.starlark.net/starlark"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// The steps that a new lane or style, and each span that is begun or looked up, count as.
const laneSteps, spanSteps = 100, 20

// keep charges for what a lane will hold, since that is not weighed with the script's values.
func (r *runner) keep(steps uint64, text string) error {
	const bytesPerStep = 4
	return r.charge(steps + uint64(len(text)/bytesPerStep))
}

type laneName struct {
	name      string
	owner     plugins.Owner
	isCounter bool
}

var displays = map[string]plugins.Display{
	"with_owner": plugins.WithOwner, "prominent": plugins.Prominent, "as_bars": plugins.AsBars, "hidden": plugins.Hidden,
}

// laneValue is a lane or a counter. It has neither if it was first named once the script was frozen.
type laneValue struct {
	opaque
	laneName
	lane    plugins.Lane
	counter plugins.Counter
}

var (
	laneMethods = builtinsOf(map[string]function{
		"add": changing(laneAdd), "begin": changing(laneBegin), "end": changing(laneEnd), "arrow": changing(laneArrow),
		"depth": laneDepth, "over": laneOver,
	})
	counterMethods = builtinsOf(map[string]function{"set": changing(counterSet)})
)

func newLane(r *runner, args arguments) (starlark.Value, error)    { return r.findLane(args, false) }
func newCounter(r *runner, args arguments) (starlark.Value, error) { return r.findLane(args, true) }

func (r *runner) findLane(args arguments, isCounter bool) (starlark.Value, error) {
	const none = math.MinInt32
	var (
		spec     plugins.LaneSpec
		pid, cpu int32 = none, none
		show           = "with_owner"
	)
	pairs := []any{"name", &spec.Name, "pid??", &pid, "cpu??", &cpu, "show??", &show, "unit??", &spec.Unit}
	if !isCounter {
		pairs = pairs[:len(pairs)-2]
	}
	err := args.unpack(pairs...)
	display, known := displays[show]
	switch {
	case err != nil:
		return nil, err
	case !known:
		return nil, args.errorf(`show is %q, want "with_owner", "prominent", "as_bars" or "hidden"`, show)
	case pid != none && cpu != none:
		return nil, args.errorf("give a pid or a cpu, not both")
	case pid != none:
		spec.Owner = plugins.OfTask(model.PID(pid))
	case cpu != none:
		spec.Owner = plugins.OfCPU(int(cpu))
	}
	name := laneName{spec.Name, spec.Owner, isCounter}
	if known := r.lanes[name]; known != nil {
		return known, nil
	}
	made := &laneValue{laneName: name}
	if r.phase == frozen {
		return made, nil
	}
	if spec.Display, r.lanes[name] = display, made; isCounter {
		made.counter = r.stream.Counter(spec)
	} else {
		made.lane = r.stream.Lane(spec)
	}
	return made, r.keep(laneSteps, spec.Name+spec.Unit)
}

func (l *laneValue) Type() string {
	if l.isCounter {
		return "counter"
	}
	return "lane"
}

func (l *laneValue) methods() builtins {
	if l.isCounter {
		return counterMethods
	}
	return laneMethods
}

func (l *laneValue) String() string                           { return l.Type() + " " + l.name }
func (l *laneValue) AttrNames() []string                      { return l.methods().namesWith() }
func (l *laneValue) Attr(name string) (starlark.Value, error) { return l.methods().bind(name, l), nil }
