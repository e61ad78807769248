package capture

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// CommandLine returns the shell command that records a setup into the file out.
func CommandLine(s Setup, t Target, out string) string {
	line := words{"tracefin", "record"}
	line.text("--via", string(t.Launcher))
	line.text("--host", t.Host)
	line.flag("--remote-sudo", t.RemoteSudo)
	line.text("--program", t.Program)
	line.text("--source", string(s.Source))
	for i, instance := range s.Instances {
		if isEmpty := len(instance.Events) == 0 && instance.Tracer == ""; instance.Name != "" || i > 0 || isEmpty {
			line = append(line, "-B", instance.Name)
		}
		line.instance(instance)
	}
	line.text("-P", list(s.PIDs))
	line.flag("-F", s.OnlyCommand)
	line.text("--cpu", list(s.CPUs))
	line.text("--avoid-cpu", list(s.AvoidCPUs))
	line.text("-C", s.Clock)
	line.text("-b", FormatSize(s.BufferBytes))
	line.count("--sample-hz", s.SampleHz)
	line.flag("--stacks", s.Stacks)
	line.flag("--text", s.Text)
	line.text("--mode", string(s.Mode))
	line.time("--duration", s.Duration)
	line.text("--max-size", FormatSize(s.MaxBytes))
	line.time("--snapshot-latency", s.SnapshotLatency)
	line.time("--snapshot-slice", s.SnapshotSlice)
	line.text("--slice-name", s.SliceName)
	for _, event := range s.SnapshotEvents {
		line.text("--snapshot-on", event.Trigger())
	}
	line.count("--snapshots", s.Snapshots)
	line.text("-o", out)
	if len(s.Command) > 0 {
		line = append(append(line, "--"), s.Command...)
	}
	for i, word := range line {
		line[i] = Quote(word)
	}
	return strings.Join(line, " ")
}

var plainWord = regexp.MustCompile(`^[\w@+:,./-]+$`)

// Quote returns a word as a POSIX shell reads it back.
func Quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// words is a command line. Its methods leave out a flag that has its default.
type words []string

func (w *words) instance(in Instance) {
	presets, tracer := Presets(), in.Tracer
	// One preset can start with another.
	slices.SortStableFunc(presets, func(a, b Preset) int { return len(b.Instance.Events) - len(a.Instance.Events) })
	for events := in.Events; len(events) > 0; {
		found := slices.IndexFunc(presets, func(p Preset) bool {
			own := p.Instance
			return len(own.Events) <= len(events) && slices.Equal(own.Events, events[:len(own.Events)]) &&
				(own.Tracer == "" || own.Tracer == in.Tracer)
		})
		if found >= 0 {
			preset := presets[found]
			if w.text("--preset", preset.Name); preset.Instance.Tracer != "" {
				tracer = ""
			}
			events = events[len(preset.Instance.Events):]
			continue
		}
		flag := "-e"
		if events[0].Optional {
			flag = "--optional-event"
		}
		w.text(flag, events[0].Name)
		w.text("-f", events[0].Filter)
		events = events[1:]
	}
	w.text("-p", tracer)
	for _, function := range in.Functions {
		w.text("-l", function)
	}
}

func (w *words) text(flag, value string) {
	if value != "" {
		*w = append(*w, flag, value)
	}
}

func (w *words) flag(flag string, isSet bool) {
	if isSet {
		*w = append(*w, flag)
	}
}

func (w *words) count(flag string, n int) {
	if n != 0 {
		w.text(flag, strconv.Itoa(n))
	}
}

func (w *words) time(flag string, d time.Duration) {
	if d != 0 {
		w.text(flag, strings.Replace(d.String(), "µ", "u", 1))
	}
}

// FormatSize writes bytes in the largest unit that divides them, and zero as nothing.
func FormatSize(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	units := "BKMG"
	for ; bytes%1024 == 0 && len(units) > 1; bytes /= 1024 {
		units = units[1:]
	}
	return fmt.Sprintf("%d%c", bytes, units[0])
}

// list writes numbers in their order, and a run of them as a range.
func list(numbers []int) string {
	var items []string
	for len(numbers) > 0 {
		run, item := 1, strconv.Itoa(numbers[0])
		for run < len(numbers) && numbers[run] == numbers[0]+run {
			run++
		}
		if run > 1 {
			item += "-" + strconv.Itoa(numbers[run-1])
		}
		items, numbers = append(items, item), numbers[run:]
	}
	return strings.Join(items, ",")
}
