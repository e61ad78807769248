package loader_test

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// The references are scanned by hand: regular expressions are too slow under
// the race detector, and a task's name can hold a newline.

// commColumn is the width, in bytes, that both references pad a task's name to.
const commColumn = 16

// eventHead is where "comm-pid [cpu] flags time: " lies in a text.
type eventHead struct {
	entry
	start, end int
}

func findHeads(text string, withFlags bool) []eventHead {
	heads := make([]eventHead, 0, strings.Count(text, "\n"))
	for at := 0; ; at++ {
		next := strings.Index(text[at:], " [")
		if next < 0 {
			return heads
		}
		at += next
		if head, ok := headAround(text, at, withFlags); ok {
			heads, at = append(heads, head), head.end-1
		}
	}
}

// headAround takes the offset of the space before the CPU's bracket.
func headAround(text string, at int, withFlags bool) (head eventHead, ok bool) {
	throughPID := strings.TrimRight(text[:at], " ")
	throughDash := strings.TrimRight(throughPID, "0123456789")
	pid, err := strconv.Atoi(throughPID[len(throughDash):])
	head.start = len(throughDash) - 1 - commColumn
	if err != nil || head.start < 0 || !strings.HasSuffix(throughDash, "-") {
		return head, false
	}
	head.pid, head.comm = model.PID(pid), strings.TrimLeft(text[head.start:][:commColumn], " ")

	cpu, rest, _ := strings.Cut(text[at+len(" ["):], "]")
	if head.cpu, err = strconv.Atoi(cpu); err != nil {
		return head, false
	}
	if withFlags {
		head.flags, rest, _ = strings.Cut(rest[1:], " ")
	}
	stamp, rest, _ := strings.Cut(strings.TrimLeft(rest, " "), ": ")
	whole, fraction, timed := strings.Cut(stamp, ".")
	if timed && len(fraction) != 6 && len(fraction) != 9 {
		return head, false
	}
	if len(fraction) == 6 {
		fraction += "000"
	}
	time, err := strconv.ParseInt(whole+fraction, 10, 64)
	head.time, head.end = model.Time(time), len(text)-len(rest)
	return head, err == nil
}

var droppedLine = regexp.MustCompile(`(?m)^ *(?:(\S+): +)?CPU:\d+ \[(?:(\d+) )?EVENTS DROPPED\]\n`)

// parseReport reads the output of `trace-cmd report -t -N`.
func parseReport(report string) []entry {
	heads, from := findHeads(report, false), 0
	entries := make([]entry, 0, len(heads))
	for i := 0; i <= len(heads); i++ {
		to := len(report)
		if i < len(heads) {
			to = strings.LastIndexByte(report[:heads[i].start], '\n') + 1
		}
		body, lost := report[from:to], []string(nil)
		if strings.HasSuffix(body, "EVENTS DROPPED]\n") {
			body, lost = droppedLine.ReplaceAllString(body, ""), droppedLine.FindStringSubmatch(body)
		}
		if i > 0 {
			last := &entries[len(entries)-1]
			last.name, body, _ = strings.Cut(body, ":")
			last.text = strings.TrimSpace(body)
		}
		if i == len(heads) {
			break
		}
		head := heads[i]
		head.stream = cmp.Or(strings.Trim(report[to:head.start], " :"), "top")
		if lost != nil {
			// A loss comes between an event and the name of its instance.
			head.stream = cmp.Or(lost[1], head.stream)
			entries = append(entries, entry{lane: head.lane, time: head.time, name: lossName, text: lost[2]})
		}
		entries, from = append(entries, head.entry), head.end
	}
	return entries
}

// parseKernelText reads the top buffer's trace file. An entry has no name of
// its own: where the kernel prints one, it leads the text.
func parseKernelText(text string) []entry {
	heads := findHeads(text, true)
	entries := make([]entry, len(heads))
	for i, head := range heads {
		to := len(text)
		if i+1 < len(heads) {
			to = heads[i+1].start
		}
		body, _, _ := strings.Cut(text[head.end:to], "\n##### CPU")
		head.stream, head.text = "top", strings.TrimSpace(body)
		entries[i] = head.entry
	}
	return entries
}
