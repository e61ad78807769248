package tracedat

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/ringbuf"
)

// cpuOf returns the CPU that a page's events say they are on, or noCPU. Each CPU has
// an idle task named after it, and tells of its own idle states.
func (t *eventTable) cpuOf(page []byte, records []ringbuf.Record) int {
	for i := 0; i < len(records) && t.hasPID; i++ {
		payload := page[records[i].Offset:][:records[i].Size]
		index := t.byID[t.typeField.short(payload)]
		if index == t.idleType && t.idleCPU != nil {
			if cpu := int(t.idleCPU.pid(payload)); cpu >= 0 && cpu < maxCPUs {
				return cpu
			}
		}
		if role := t.roles[index]; role != nil {
			for _, n := range []*naming{role.prevName, role.nextName} {
				if n == nil || n.pid == nil || n.pid.pid(payload) != 0 {
					continue
				}
				digits, isIdle := bytes.CutPrefix(field.CString(n.name.Bytes(payload)), []byte("swapper/"))
				if cpu, err := strconv.ParseUint(string(digits), 10, 16); isIdle && err == nil {
					return int(cpu)
				}
			}
		}
	}
	return noCPU
}

func (t *eventTable) knows(page []byte, record ringbuf.Record) bool {
	return t.hasPID && t.byID[t.typeField.short(page[record.Offset:][:record.Size])] != 0
}

// numbering gives CPU numbers to runs, which recorders store in ascending order.
type numbering struct {
	// known lists the CPUs that are known to have data and lack a place, if any are.
	known bufferStats
	// highest is the machine's last CPU.
	highest int
	taken   map[int]bool
	guessed []int
}

func (s *scanner) newNumbering() *numbering {
	n := &numbering{highest: s.file.CPUs - 1, taken: map[int]bool{}}
	for _, cpu := range s.buffer.cpus {
		if n.taken[cpu.number] = !cpu.isDisplaced; cpu.isDisplaced {
			n.known.cpus = append(n.known.cpus, cpu.number)
		}
	}
	if slices.Sort(n.known.cpus); len(n.known.cpus) == 0 {
		n.known = s.stats()[s.buffer.name]
	}
	return n
}

// eventsAfter returns the counts of the known CPUs after one.
func (n *numbering) eventsAfter(cpu int) []int64 {
	i, _ := slices.BinarySearch(n.known.cpus, cpu+1)
	return n.known.events[min(i, len(n.known.events)):]
}

// next returns the lowest number that a run after a CPU can have.
func (n *numbering) next(cpu int) (number int, isKnown bool) {
	i, _ := slices.BinarySearch(n.known.cpus, cpu+1)
	if i < len(n.known.cpus) && !n.taken[n.known.cpus[i]] {
		return n.known.cpus[i], true
	}
	for cpu++; n.taken[cpu]; {
		cpu++
	}
	return cpu, false
}

// assign numbers the runs that follow a CPU. The lowest numbers that fit are certain
// if the next one that is told leaves no room for others.
func (n *numbering) assign(runs []run, previous int) (numbers []int) {
	var unsure []int
	allKnown := true
	for _, r := range runs {
		number, isKnown := n.next(previous)
		switch {
		case r.cpu == number:
			unsure, allKnown = nil, true
		case r.cpu > previous && !n.taken[r.cpu]:
			number, n.guessed, unsure, allKnown = r.cpu, append(n.guessed, unsure...), nil, true
		default:
			unsure, allKnown = append(unsure, number), allKnown && isKnown
		}
		if number >= maxCPUs {
			break
		}
		numbers, previous, n.taken[number] = append(numbers, number), number, true
	}
	if !allKnown && previous != n.highest {
		n.guessed = append(n.guessed, unsure...)
	}
	return numbers
}

func listCPUs(numbers []int) string {
	const most = 16
	var words []string
	for _, number := range numbers[:min(len(numbers), most)] {
		words = append(words, strconv.Itoa(number))
	}
	if len(numbers) > most {
		words = append(words, strconv.Itoa(len(numbers)-most)+" more")
	}
	return english.PluralWord(len(numbers), "CPU", "CPUs") + " " + english.WordSeries(words, "and")
}
