package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tracefin/tracefin/app/internal/quantity"
	"github.com/tracefin/tracefin/loader/capture"
)

// recordFlags are read in order, as trace-cmd's are: -f follows its -e, and -B
// chooses the instance for what comes after it.
type recordFlags struct {
	setup  capture.Setup
	target capture.Target
	// instance is the name of the one being described.
	instance    string
	out         string
	list, serve bool
}

func (f *recordFlags) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	// The command's own flags are not ours.
	flags.SetInterspersed(false)
	flags.StringVarP(&f.out, "output", "o", "", "the trace.dat `FILE` to write (default trace.dat, or trace.2.dat if that exists)")
	flags.Func("setup", "start from a saved setup, a `FILE` or a name; it comes before other flags", func(name string) error {
		if flags.NFlag() > changedAmong(flags, "output", "memory", "via", "host", "remote-sudo", "program") {
			return errors.New("it replaces the flags before it: put it first")
		}
		return f.load(name)
	})
	f.registerInstance(flags)

	s := &f.setup
	flags.FuncP("pid", "P", "only the tasks in a `LIST` of pids", func(list string) (err error) {
		s.PIDs, err = quantity.AppendList(s.PIDs, list)
		return err
	})
	flags.BoolVarP(&s.OnlyCommand, "only-command", "F", false, "only the command and its children")
	flags.BoolFunc("all-tasks", "every task, though a saved setup has -F", func(value string) error {
		isSet, err := strconv.ParseBool(value)
		s.OnlyCommand = !isSet
		return err
	})
	flags.Func("cpu", "only the CPUs in a `LIST` such as 0,2-3", func(list string) (err error) {
		s.CPUs, err = quantity.AppendList(s.CPUs, list)
		return err
	})
	flags.FuncP("cpumask", "M", "only the CPUs in a hexadecimal `MASK`", f.addMask)
	flags.Func("avoid-cpu", "keep the recorder itself off the CPUs in a `LIST`", func(list string) (err error) {
		s.AvoidCPUs, err = quantity.AppendList(s.AvoidCPUs, list)
		return err
	})
	flags.StringVarP(&s.Clock, "clock", "C", "", "the trace `CLOCK`, such as local, mono or perf")
	flags.FuncP("buffer-size", "b", "each CPU's buffer, a `SIZE` such as 8M; a bare number is KiB", sizeInto(&s.BufferBytes))
	flags.StringVar((*string)(&s.Source), "source", "", "the `SOURCE`: ftrace or perf (default ftrace)")
	flags.IntVar(&s.SampleHz, "sample-hz", 0, "also sample each CPU `N` times a second (default 997 with --stacks)")
	flags.BoolVar(&s.Stacks, "stacks", false, "also record samples with their stacks, and the stack at each switch")
	flags.BoolVar(&s.Text, "text", false, "read trace_pipe's text and not raw pages")
	flags.StringVar((*string)(&s.Mode), "mode", "", "the `MODE`: continuous, one-shot or flight (default continuous)")
	flags.DurationVar(&s.Duration, "duration", 0, "stop after a `TIME` such as 10s")
	flags.Func("max-size", "stop after this `SIZE` of events; a bare number is KiB", sizeInto(&s.MaxBytes))
	flags.DurationVar(&s.SnapshotLatency, "snapshot-latency", 0, "in flight, take a snapshot when a woken task waits longer than a `TIME` such as 500us")
	flags.DurationVar(&s.SnapshotSlice, "snapshot-slice", 0, "in flight, take a snapshot when a marked slice runs longer than a `TIME`")
	flags.StringVar(&s.SliceName, "slice-name", "", "only the slices whose name matches a `GLOB` take a snapshot")
	flags.Func("snapshot-on", "in flight, take a snapshot at an `EVENT`, or at 'EVENT if FILTER'; may be repeated", func(text string) error {
		s.SnapshotEvents = append(s.SnapshotEvents, capture.ParseTrigger(text))
		return nil
	})
	flags.IntVar(&s.Snapshots, "snapshots", 0, "in flight, stop after `N` snapshots")

	t := &f.target
	flags.StringVar((*string)(&t.Launcher), "via", "", "the recorder's `LAUNCHER`: direct, pkexec, sudo or ssh (default direct, or ssh with --host)")
	flags.StringVar(&t.Host, "host", "", "record on another machine, ssh's `DESTINATION`")
	flags.BoolVar(&t.RemoteSudo, "remote-sudo", false, "run the recorder there through sudo")
	flags.StringVar(&t.Program, "program", "", "the `PATH` of the tracefin that records (default this one, or the host's, or one that is sent there)")
	flags.BoolVar(&f.list, "list", false, "print the events, tracers, clocks and presets, and record nothing")
	flags.BoolVar(&f.serve, "serve", false, "be another tracefin's recorder, on standard input and output")
}

func changedAmong(flags *pflag.FlagSet, names ...string) int {
	return len(slices.DeleteFunc(names, func(name string) bool { return !flags.Changed(name) }))
}

func (f *recordFlags) registerInstance(flags *pflag.FlagSet) {
	addEvent := func(isOptional bool) func(string) error {
		return func(name string) error {
			in := f.current()
			in.Events = append(in.Events, capture.Event{Name: name, Optional: isOptional})
			return nil
		}
	}
	flags.Func("preset", "add the events of a `PRESET`: "+strings.Join(presetNames(), ", "), f.addPreset)
	flags.FuncP("event", "e", "add an `EVENT`: a name, a system or system:name, with globs", addEvent(false))
	flags.Func("optional-event", "add an `EVENT` if the kernel has it", addEvent(true))
	flags.FuncP("filter", "f", "the kernel's `FILTER` for the event before it, such as 'next_prio < 100'", f.addFilter)
	flags.FuncP("tracer", "p", "run a `TRACER` such as function_graph or wakeup_rt", func(tracer string) error {
		f.current().Tracer = tracer
		return nil
	})
	flags.FuncP("function", "l", "limit the tracer to the functions that match a `GLOB`; may be repeated", func(glob string) error {
		in := f.current()
		in.Functions = append(in.Functions, glob)
		return nil
	})
	flags.FuncP("instance", "B", "put the events and tracer that follow into a stream of this `NAME`", func(name string) error {
		f.instance = name
		f.current()
		return nil
	})
}

// current returns the instance being described, and adds it if it is new.
func (f *recordFlags) current() *capture.Instance {
	all := &f.setup.Instances
	found := slices.IndexFunc(*all, func(in capture.Instance) bool { return in.Name == f.instance })
	if found < 0 {
		found, *all = len(*all), append(*all, capture.Instance{Name: f.instance})
	}
	return &(*all)[found]
}

func (f *recordFlags) load(name string) (err error) {
	if f.setup, err = capture.Load(name); errors.Is(err, fs.ErrNotExist) {
		shelf := capture.UserShelf()
		if names, _ := shelf.List(); !slices.Contains(names, name) {
			return errors.New("there is no such file, and no setup is saved under that name")
		}
		f.setup, err = shelf.Load(name)
	}
	return err
}

func presetNames() (names []string) {
	for _, preset := range capture.Presets() {
		names = append(names, preset.Name)
	}
	return names
}

func (f *recordFlags) addPreset(name string) error {
	found := slices.Index(presetNames(), name)
	if found < 0 {
		return fmt.Errorf("the presets are %s", strings.Join(presetNames(), ", "))
	}
	in, preset := f.current(), capture.Presets()[found].Instance
	if in.Events = append(in.Events, preset.Events...); preset.Tracer != "" {
		in.Tracer = preset.Tracer
	}
	return nil
}

func (f *recordFlags) addFilter(filter string) error {
	events := f.current().Events
	if len(events) == 0 {
		return errors.New("a filter follows the -e of its event")
	}
	last := &events[len(events)-1]
	if last.Filter != "" {
		filter = fmt.Sprintf("(%s) && (%s)", last.Filter, filter)
	}
	last.Filter = filter
	return nil
}

func (f *recordFlags) addMask(text string) error {
	mask, ok := new(big.Int).SetString(strings.ReplaceAll(strings.TrimPrefix(text, "0x"), ",", ""), 16)
	if !ok || mask.Sign() <= 0 {
		return errors.New("it is not a mask with a CPU in it, such as f or 0x30")
	}
	for cpu := range mask.BitLen() {
		if mask.Bit(cpu) == 1 {
			f.setup.CPUs = append(f.setup.CPUs, cpu)
		}
	}
	return nil
}

func sizeInto(bytes *int64) func(string) error {
	return func(text string) (err error) {
		*bytes, err = quantity.BufferSize(text)
		return err
	}
}

// complete adds the command and what the flags imply, and checks the whole.
func (f *recordFlags) complete(command []string) error {
	if len(command) > 0 {
		f.setup.Command = command
	}
	if len(f.setup.Instances) == 0 {
		// Asking the perf source for samples is asking for nothing else.
		if in := f.current(); f.setup.Source != capture.Perf || f.setup.SampleHz == 0 {
			in.Events = capture.Presets()[0].Instance.Events
		}
	}
	if f.out == "" {
		f.out = unusedOutput()
	}
	if f.target.Host != "" && f.target.Launcher == "" {
		f.target.Launcher = capture.SSH
	}
	if err := f.target.Validate(); err != nil || f.list {
		return err
	}
	if err := f.setup.Validate(); err != nil {
		return err
	}
	if f.out == "-" {
		return errors.New("a trace.dat cannot be written to standard output: name a file with -o")
	}
	return checkOutput(f.out, nil)
}
