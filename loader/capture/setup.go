// Package capture is the vocabulary of live capture: what to record, where, and
// what a recorder sends back. The window, the command line and the recorder share it.
package capture

import (
	"io"
	"time"
)

// Source is the kernel interface that events are read through.
type Source string

// The sources.
const (
	Ftrace Source = "ftrace"
	Perf   Source = "perf"
)

// Mode says what happens as the kernel's buffers fill.
type Mode string

// The modes.
const (
	// Continuous reads the buffers as they fill, until it is stopped.
	Continuous Mode = "continuous"
	// OneShot ends when a buffer's worth has been recorded on a CPU, or MaxBytes in all.
	OneShot Mode = "one-shot"
	// Flight lets the kernel overwrite, and reads the buffers at each snapshot and at the end.
	Flight Mode = "flight"
)

// Setup is what to record. A zero field stands for its default.
type Setup struct {
	Source    Source     `json:"source,omitempty"`
	Instances []Instance `json:"instances"`

	// PIDs limits the recording to some tasks.
	PIDs []int `json:"pids,omitempty"`
	// Command is run once tracing is on, and the recording ends when it does. OnlyCommand
	// limits the recording to it and its children, beside any PIDs.
	Command     []string `json:"command,omitempty"`
	OnlyCommand bool     `json:"only_command,omitempty"`
	CPUs        []int    `json:"cpus,omitempty"`
	// AvoidCPUs are those that the recorder itself must not run on.
	AvoidCPUs []int `json:"avoid_cpus,omitempty"`
	// Clock is a name from tracefs's trace_clock.
	Clock string `json:"clock,omitempty"`
	// BufferBytes is the size of each CPU's buffer.
	BufferBytes int64 `json:"buffer_bytes,omitempty"`
	// SampleHz asks for cpu-clock samples.
	SampleHz int `json:"sample_hz,omitempty"`
	// Stacks asks for samples with their stacks, and for the stack at each switch.
	Stacks bool `json:"stacks,omitempty"`
	// Text reads trace_pipe even where raw pages can be had.
	Text bool `json:"text,omitempty"`

	Mode     Mode          `json:"mode,omitempty"`
	Duration time.Duration `json:"duration_ns,omitempty"`
	MaxBytes int64         `json:"max_bytes,omitempty"`
	// SnapshotLatency takes a snapshot when a task waits longer than this after a wake-up.
	SnapshotLatency time.Duration `json:"snapshot_latency_ns,omitempty"`
	// SnapshotSlice takes one when a marked slice runs longer than this. SliceName is a glob that limits which.
	SnapshotSlice time.Duration `json:"snapshot_slice_ns,omitempty"`
	SliceName     string        `json:"slice_name,omitempty"`
	// SnapshotEvents each take one when they pass their filter.
	SnapshotEvents []Event `json:"snapshot_events,omitempty"`
	// Snapshots ends a flight recording after this many.
	Snapshots int `json:"snapshots,omitempty"`
}

// The buffers that the ftrace source adds to a setup's instances: for samples, and for
// the markers that [Setup.SnapshotSlice] watches.
const (
	SamplesBuffer = "samples"
	MarkersBuffer = "markers"
)

// defaultSampleHz is prime, so that it keeps in step with no periodic work.
const defaultSampleHz = 997

// SampleRate returns how many samples a second each CPU takes.
func (s Setup) SampleRate() int {
	if s.SampleHz == 0 && s.Stacks {
		return defaultSampleHz
	}
	return s.SampleHz
}

// Instance is one buffer of a [Setup], and becomes one stream.
type Instance struct {
	// Name is the stream's, and empty for the one that is saved as the top buffer.
	// The kernel's instance has a name of the recorder's choosing.
	Name   string  `json:"name,omitempty"`
	Events []Event `json:"events,omitempty"`
	Tracer string  `json:"tracer,omitempty"`
	// Functions holds globs that limit a function tracer.
	Functions []string `json:"functions,omitempty"`
}

// Event picks some of the kernel's events.
type Event struct {
	// Name is SYSTEM:EVENT, a system, or an event. It may hold globs.
	Name string `json:"name"`
	// Filter is evaluated by the kernel.
	Filter string `json:"filter,omitempty"`
	// Optional events are left out where the kernel lacks them, as a preset's are.
	Optional bool `json:"optional,omitempty"`
}

// Launcher is how the recorder is started.
type Launcher string

// The launchers.
const (
	Direct Launcher = "direct"
	Pkexec Launcher = "pkexec"
	Sudo   Launcher = "sudo"
	SSH    Launcher = "ssh"
)

// Target is where the recorder runs. The zero value is this machine, directly.
type Target struct {
	Launcher Launcher `json:"launcher,omitempty"`
	// Host is ssh's destination, and RemoteSudo runs the recorder there through sudo.
	Host       string `json:"host,omitempty"`
	RemoteSudo bool   `json:"remote_sudo,omitempty"`
	// Program is the tracefin to run: by default this one, or over ssh the one in PATH
	// if it matches, and otherwise a recorder that is sent there.
	Program string `json:"program,omitempty"`

	// Terminal lets the launcher ask for a password on the terminal.
	Terminal bool `json:"-"`
	// Output, if set, gets all that the setup's command prints.
	Output io.Writer `json:"-"`
	// Recorder, if set, runs in this process, and nothing is launched.
	Recorder Recorder `json:"-"`
}
