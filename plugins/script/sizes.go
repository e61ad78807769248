package script

import (
	"slices"

	"go.starlark.net/starlark"
)

// shallowBytes returns what a value takes apart from the values in it.
func shallowBytes(value starlark.Value) int64 {
	switch value.(type) {
	case starlark.String, starlark.Bytes:
		return int64(starlark.Len(value))
	case starlark.Tuple, *starlark.List:
		return slotBytes * int64(starlark.Len(value))
	case *starlark.Dict, *starlark.Set:
		return entryBytes * int64(starlark.Len(value))
	default:
		return 0
	}
}

// repeatsOf returns 0 for what is not a whole number.
func repeatsOf(value starlark.Value) int64 {
	count, isInt := value.(starlark.Int)
	if !isInt || count.Sign() <= 0 {
		return 0
	}
	if n, fits := count.Int64(); fits {
		return min(n, beyond)
	}
	return beyond
}

// bitsOf returns 0 for anything but a number beyond 64 bits.
func bitsOf(value starlark.Value) int {
	if n, isInt := value.(starlark.Int); isInt {
		if _, fits := n.Int64(); !fits {
			return n.BigInt().BitLen()
		}
	}
	return 0
}

// items counts what a value yields, but not far beyond what an operation may take.
func (r *runner) items(value starlark.Value) (n int64) {
	iterable, ok := value.(starlark.Iterable)
	if !ok {
		return 0
	}
	if known := starlark.Len(value); known >= 0 {
		return min(int64(known), beyond)
	}
	for range starlark.Elements(iterable) {
		if n++; n > r.largest()/slotBytes {
			break
		}
	}
	return n
}

// printed returns about the length of a value's text, in which a part comes as often
// as it is referred to.
func (r *runner) printed(value starlark.Value) int64 {
	p := printer{most: r.largest()}
	p.add(value, 0)
	return min(p.bytes, beyond)
}

type printer struct {
	bytes, most int64
	// open holds the lists and dicts being printed. One within itself is printed as dots.
	open []starlark.Value
}

func (p *printer) add(value starlark.Value, depth int) bool {
	const longestEscape, deepest = 4, 100
	if p.bytes += slotBytes; depth > deepest {
		p.bytes = beyond
	}
	if p.bytes > p.most {
		return false
	}
	switch value := value.(type) {
	case starlark.String, starlark.Bytes:
		p.bytes += longestEscape * shallowBytes(value)
	case starlark.Int:
		p.bytes += int64(bitsOf(value) / 3)
	case *eventValue:
		p.bytes += longestEscape * int64(len(value.Payload))
	case *tableRow, *frameValue:
		p.bytes += int64(len(value.String()))
	case starlark.Tuple:
		for _, part := range value {
			if !p.add(part, depth+1) {
				break
			}
		}
	case *starlark.List, *starlark.Set, *starlark.Dict:
		if !slices.Contains(p.open, value) {
			p.open = append(p.open, value)
			p.addParts(value, depth+1)
			p.open = p.open[:len(p.open)-1]
		}
	}
	return true
}

func (p *printer) addParts(container starlark.Value, depth int) {
	if dict, isDict := container.(*starlark.Dict); isDict {
		for key, part := range dict.Entries() {
			if !p.add(key, depth) || !p.add(part, depth) {
				return
			}
		}
		return
	}
	for part := range starlark.Elements(container.(starlark.Iterable)) {
		if !p.add(part, depth) {
			return
		}
	}
}
