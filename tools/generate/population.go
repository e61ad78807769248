package generate

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"sort"
	"strconv"
)

const (
	pidSize = 4
	// maxPID and maxName are the kernel's limits.
	maxPID  = 1 << 22
	maxName = 15
)

// population makes many tasks of the source's few. Each source task lives several
// lives, one after the other, each with a pid and a name of its own. A life ends
// only as the task leaves a CPU, so wake-ups and switches still agree.
type population struct {
	*census
	order    binary.ByteOrder
	replicas int
	// lifetime is the number of runs in a life.
	lifetime int64
	// firstLife numbers the lives of one replica, by task, and ends with their count.
	firstLife []int64
}

// newPopulation picks the longest lifetime that gives the wanted number of tasks
// on the whole replicas, those that have all the source's CPUs.
func newPopulation(s *Source, copies int64, replicas, wholeReplicas, wanted int) (*population, error) {
	p := &population{census: takeCensus(s), order: s.order, replicas: replicas}
	running := func(lifetime int64) (lives int64) {
		for _, task := range p.tasks {
			lives += (copies*task.runs + lifetime - 1) / lifetime
		}
		return lives * int64(wholeReplicas)
	}
	const forEver = 1<<31 - 1
	if p.lifetime = int64(sort.Search(forEver, func(n int) bool { return running(int64(n)+1) < int64(wanted) })); p.lifetime == 0 {
		return nil, fmt.Errorf("so few events have task switches for only %d tasks", running(1))
	}
	p.firstLife = make([]int64, len(p.tasks)+1)
	for i, task := range p.tasks {
		p.firstLife[i+1] = p.firstLife[i] + copies*task.runs/p.lifetime + 1
	}
	if pids := p.firstLife[len(p.tasks)] * int64(replicas); pids >= maxPID {
		return nil, fmt.Errorf("%d tasks are more than a kernel has pids", pids)
	}
	return p, nil
}

func (p *population) pid(task int, life int64, replica int) int64 {
	return 1 + int64(replica)*p.firstLife[len(p.tasks)] + p.firstLife[task] + life
}

// rewrite changes the pids and names in data, which is one of the copies of a page.
func (p *population) rewrite(data []byte, page *sourcePage, copyNumber int64, replica, sourceCPUs int) {
	for _, m := range p.mentions[page] {
		record := payload(data, m.record)
		pid := p.pid(m.task, (copyNumber*p.tasks[m.task].runs+m.run)/p.lifetime, replica)
		p.order.PutUint32(record[m.field.pid.Offset:], uint32(pid))
		for i := range m.field.cpus {
			layout := &m.field.cpus[i]
			p.order.PutUint32(record[layout.Offset:], uint32(layout.Int(record)+int64(replica*sourceCPUs)))
		}
		for i := range m.field.names {
			layout := &m.field.names[i]
			var room [maxName]byte
			// A dynamic field has no room to grow, so there a short name stays.
			if name, field := appendName(room[:0], layout.Text(record), pid), layout.Bytes(record); len(name) < len(field) {
				clear(field[copy(field, name):])
			}
		}
	}
}

// appendName appends as much of a name as leaves room for a suffix from the pid.
func appendName(dst, name []byte, pid int64) []byte {
	const suffixSize = 6
	dst = append(append(dst, name[:min(len(name), maxName-suffixSize)]...), '-')
	return strconv.AppendInt(dst, pid, 36)
}

// cmdlines returns the saved names of all the lives of the tasks that had one.
func (p *population) cmdlines(saved []byte) (lines []byte) {
	for line := range bytes.Lines(saved) {
		number, name, _ := bytes.Cut(bytes.TrimRight(line, "\n"), []byte(" "))
		old, err := strconv.ParseInt(string(number), 10, 32)
		task, known := p.byPID[old]
		if err != nil || !known {
			continue
		}
		for replica := range p.replicas {
			for life := range p.firstLife[task+1] - p.firstLife[task] {
				pid := p.pid(task, life, replica)
				lines = append(appendName(append(strconv.AppendInt(lines, pid, 10), ' '), name, pid), '\n')
			}
		}
	}
	return lines
}
