package tracefs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// CPUs lists those that the buffer has a folder for, online or not, in ascending order.
func (d Dir) CPUs() ([]int, error) {
	names, err := d.List("per_cpu")
	if err != nil {
		return nil, err
	}
	var cpus []int
	for _, name := range names {
		if cpu, err := strconv.ParseUint(strings.TrimPrefix(name, "cpu"), 10, 16); err == nil {
			cpus = append(cpus, int(cpu))
		}
	}
	if len(cpus) == 0 {
		return nil, fmt.Errorf("tracefs lists no CPU in per_cpu, only %q", names)
	}
	slices.Sort(cpus)
	return cpus, nil
}

// CPUMask spells some CPUs for tracing_cpumask: groups of 32 bits, the highest first.
func CPUMask(cpus []int) string {
	groups := make([]uint32, slices.Max(cpus)/32+1)
	for _, cpu := range cpus {
		groups[cpu/32] |= 1 << (cpu % 32)
	}
	var words []string
	for _, group := range slices.Backward(groups) {
		words = append(words, strconv.FormatUint(uint64(group), 16))
	}
	return strings.Join(words, ",")
}
