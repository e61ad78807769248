package perfring

import (
	"fmt"
	"os"
	"strings"
)

// cpuList is the kernel's text for a set of CPUs, such as "0-3,6". Empty, it stands for all.
type cpuList string

func onlineCPUs() cpuList {
	text, _ := os.ReadFile("/sys/devices/system/cpu/online") // Without sysfs, opening an event tells.
	return cpuList(strings.TrimSpace(string(text)))
}

func (l cpuList) has(cpu int) bool {
	for span := range strings.SplitSeq(string(l), ",") {
		var first, last int
		n, _ := fmt.Sscanf(span, "%d-%d", &first, &last)
		if n == 0 || cpu == first || cpu > first && cpu <= last {
			return true
		}
	}
	return false
}

func (s *Source) watchCPUs() {
	online := onlineCPUs()
	if online == s.online {
		return
	}
	s.online = online
	for _, cpu := range s.plan.CPUs {
		if !online.has(cpu) {
			s.notes.add(fmt.Sprintf("CPU %d went offline, and perf may not record it when it returns: start again then", cpu))
		}
	}
}
