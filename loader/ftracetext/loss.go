package ftracetext

import (
	"regexp"
	"strconv"
)

var lossLine = regexp.MustCompile(`^ *(?:(\S+): +)?CPU:(\d{1,5}) \[(?:LOST (?:(\d+) )?EVENTS|(?:(\d+) )?EVENTS DROPPED)\]$`)

func (r *reader) readLoss(text []byte) bool {
	if text[len(text)-1] != ']' {
		return false
	}
	match := lossLine.FindSubmatch(text)
	if match == nil {
		return false
	}
	number := cursor(match[2])
	cpu, ok := number.cpu()
	in := r.laneOf(match[1], cpu)
	if !ok || in == nil {
		return false
	}
	r.flush()
	count, _ := strconv.ParseUint(string(match[3])+string(match[4]), 10, 64)
	in.addLoss(count, r.line.offset)
	return true
}
