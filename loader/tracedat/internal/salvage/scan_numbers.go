package salvage

import (
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// numbering gives CPU numbers to runs, which recorders store in ascending order.
type numbering struct {
	// known lists the CPUs that are known to have data and lack a place, if any are.
	known container.BufferStats
	// highest is the machine's last CPU.
	highest int
	taken   map[int]bool
	guessed []int
}

func (s *scanner) newNumbering() *numbering {
	n := &numbering{highest: s.file.CPUs - 1, taken: map[int]bool{}}
	for _, cpu := range s.buffer.CPUs {
		if n.taken[cpu.Number] = !cpu.IsDisplaced; cpu.IsDisplaced {
			n.known.CPUs = append(n.known.CPUs, cpu.Number)
		}
	}
	if slices.Sort(n.known.CPUs); len(n.known.CPUs) == 0 {
		n.known = s.stats[s.buffer.Name]
	}
	return n
}

// eventsAfter returns the counts of the known CPUs after one.
func (n *numbering) eventsAfter(cpu int) []int64 {
	i, _ := slices.BinarySearch(n.known.CPUs, cpu+1)
	return n.known.Events[min(i, len(n.known.Events)):]
}

// next returns the lowest number that a run after a CPU can have.
func (n *numbering) next(cpu int) (number int, isKnown bool) {
	i, _ := slices.BinarySearch(n.known.CPUs, cpu+1)
	if i < len(n.known.CPUs) && !n.taken[n.known.CPUs[i]] {
		return n.known.CPUs[i], true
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
		if number >= container.MaxCPUs {
			break
		}
		numbers, previous, n.taken[number] = append(numbers, number), number, true
	}
	if !allKnown && previous != n.highest {
		n.guessed = append(n.guessed, unsure...)
	}
	return numbers
}

// ListCPUs returns a phrase such as "CPUs 0 and 2".
func ListCPUs(numbers []int) string {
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
