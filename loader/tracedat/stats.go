package tracedat

import (
	"bytes"
	"strconv"
)

// bufferStats is what the recorder copied from a buffer's per_cpu/cpuN/stats. They
// precede the data, so they survive a cut.
type bufferStats struct {
	name string
	// cpus lists those that had events, in ascending order, and events how many.
	cpus   []int
	events []int64
}

// parseStats reads the text of the CPUSTAT options. The top buffer is first.
func parseStats(text []byte) []bufferStats {
	all, cpu := []bufferStats{{}}, -1
	for line := range bytes.Lines(text) {
		key, value, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(": "))
		b := &all[len(all)-1]
		switch string(key) {
		case "Buffer":
			if len(all) == maxBuffers {
				return all
			}
			all, cpu = append(all, bufferStats{name: string(value)}), -1
		case "CPU":
			if n, err := strconv.ParseUint(string(value), 10, 16); err == nil && int(n) > cpu {
				cpu = int(n)
			}
		case "entries", "read events":
			n, err := strconv.ParseInt(string(value), 10, 48)
			if err != nil || n <= 0 || cpu < 0 {
				continue
			}
			if len(b.cpus) == 0 || b.cpus[len(b.cpus)-1] != cpu {
				b.cpus, b.events = append(b.cpus, cpu), append(b.events, 0)
			}
			b.events[len(b.events)-1] += n
		}
	}
	return all
}
