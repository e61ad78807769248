package perfdata

import (
	"encoding/binary"
	"slices"
)

// What the made-up files' samples hold, unless a test says otherwise.
const usualSample = sampleIP | sampleTID | sampleTime | sampleCPU

func words(values ...uint64) (b []byte) {
	for _, value := range values {
		b = binary.LittleEndian.AppendUint64(b, value)
	}
	return b
}

func pair(first, second int) uint64 { return uint64(uint32(first)) | uint64(second)<<32 }

func padded(text string) []byte { return append([]byte(text), make([]byte, 8-len(text)%8)...) }

func made(kind recordKind, misc uint16, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(words(uint64(kind)|uint64(misc)<<32|uint64(recordHeaderSize+len(body))<<48), body...)
}

func madeAttr(kind int, config, sampleType, readFormat uint64, ids ...uint64) []byte {
	return made(recordAttr, 0, words(pair(kind, minAttrSize), config, 1000, sampleType, readFormat, 1<<flagSampleIDAll, 0, 0), words(ids...))
}

func piped(records ...[]byte) []byte {
	return slices.Concat([]byte(littleMagic), words(pipeHeaderSize), slices.Concat(records...))
}

// clockFile is a file of cpu-clock samples.
func clockFile(records ...[]byte) []byte {
	return piped(madeAttr(kindSoftware, 0, usualSample, 0), slices.Concat(records...))
}

// trailer is also how a usual sample goes on after its address.
func trailer(time uint64, pid, cpu int) []byte { return words(pair(pid, pid), time, pair(cpu, 0)) }

func madeSample(time uint64, pid, cpu int, mode uint16, ip uint64) []byte {
	return made(recordSample, mode, words(ip), trailer(time, pid, cpu))
}

func madeMapping(time uint64, pid int, mode uint16, start, size, offset uint64, path string) []byte {
	return made(recordMmap, mode, words(pair(pid, pid), start, size, offset), padded(path), trailer(time, pid, 0))
}

func madeFork(time uint64, pid, parent int) []byte {
	return made(recordFork, 0, words(pair(pid, parent), pair(pid, parent), time), trailer(time, parent, 0))
}

func madeComm(time uint64, pid int, name string) []byte {
	return made(recordComm, 0, words(pair(pid, pid)), padded(name), trailer(time, pid, 0))
}
