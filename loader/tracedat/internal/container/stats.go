package container

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
)

// BufferStats is what the recorder copied from a buffer's per_cpu/cpuN/stats. They
// precede the data, so they survive a cut.
type BufferStats struct {
	Name string
	// CPUs lists those that had events, in ascending order, and events how many.
	CPUs   []int
	Events []int64
	// Listed holds every CPU's, in ascending order.
	Listed []CPUStats
}

// CPUStats counts the events that one CPU's buffer could not keep.
type CPUStats struct {
	CPU int
	// Overrun were overwritten, and Dropped found the buffer full.
	Overrun, Dropped uint64
}

// Of returns one CPU's, and false if they are not listed.
func (b *BufferStats) Of(cpu int) (CPUStats, bool) {
	i, found := slices.BinarySearchFunc(b.Listed, cpu, func(s CPUStats, cpu int) int { return cmp.Compare(s.CPU, cpu) })
	if !found {
		return CPUStats{}, false
	}
	return b.Listed[i], true
}

// ParseStats reads the text of the CPUSTAT options. The top buffer is first.
func ParseStats(text []byte) []BufferStats {
	all, cpu := []BufferStats{{}}, -1
	for line := range bytes.Lines(text) {
		key, value, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(": "))
		b := &all[len(all)-1]
		switch string(key) {
		case "Buffer":
			if len(all) == MaxBuffers {
				return all
			}
			all, cpu = append(all, BufferStats{Name: string(value)}), -1
		case "CPU":
			if n, err := strconv.ParseUint(string(value), 10, 16); err == nil && int(n) > cpu {
				cpu, b.Listed = int(n), append(b.Listed, CPUStats{CPU: int(n)})
			}
		case "overrun":
			if cpu >= 0 {
				b.Listed[len(b.Listed)-1].Overrun, _ = strconv.ParseUint(string(value), 10, 63)
			}
		case "dropped events":
			if cpu >= 0 {
				b.Listed[len(b.Listed)-1].Dropped, _ = strconv.ParseUint(string(value), 10, 63)
			}
		case "entries", "read events":
			n, err := strconv.ParseInt(string(value), 10, 48)
			if err != nil || n <= 0 || cpu < 0 {
				continue
			}
			if len(b.CPUs) == 0 || b.CPUs[len(b.CPUs)-1] != cpu {
				b.CPUs, b.Events = append(b.CPUs, cpu), append(b.Events, 0)
			}
			b.Events[len(b.Events)-1] += n
		}
	}
	return all
}

// StatsByBuffer returns the statistics by the name of their buffer.
func (f *File) StatsByBuffer() map[string]BufferStats {
	byName := map[string]BufferStats{}
	for _, stats := range ParseStats(f.Stats) {
		byName[stats.Name] = stats
	}
	return byName
}
