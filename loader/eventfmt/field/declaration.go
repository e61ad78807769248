package field

import (
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/model"
)

// extentBits bounds offsets and sizes, so that their sums fit a 32-bit int.
const extentBits = 28

// Field is one declared field.
type Field struct {
	Name string
	// Declared is the type as the format gives it, such as "char[16]".
	Declared string
	Layout   Layout
}

// Parse reads a line such as "field:int pid; offset:8; size:4; signed:1;".
func Parse(line string, machine ctype.Machine) (Field, bool) {
	label, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
	if label != "field" && label != "field special" {
		return Field{}, false
	}
	declaration, attributes, _ := strings.Cut(rest, ";")
	name, declared := splitDeclaration(strings.TrimSpace(declaration))
	offset, hasOffset := attribute(attributes, "offset:")
	size, hasSize := attribute(attributes, "size:")
	if name == "" || !hasOffset || !hasSize {
		return Field{}, false
	}

	layout := Layout{Offset: offset, Size: size, bigEndian: machine.BigEndian}
	base, bounds, isArray := strings.Cut(declared, "[")
	if inner, ok := strings.CutPrefix(base, "__data_loc"); ok {
		base, layout.storage = inner, located
	} else if inner, ok := strings.CutPrefix(base, "__rel_loc"); ok {
		base, layout.storage = inner, relative
	} else if size == 0 {
		layout.storage = trailing
	}
	base = strings.TrimPrefix(strings.TrimSpace(base), "const ")

	layout.Type = machine.Named(base)
	if signed, ok := attribute(attributes, "signed:"); ok {
		layout.Type.Signed = signed != 0
	}
	switch {
	case !isArray && layout.storage == inline && isNumberSize(size):
		layout.Type.Size = size
		layout.kind = numberKind(name, base, &layout.Type, machine)
	case base == "char", base == "" && layout.IsDynamic():
		layout.Type.Size = 1
		layout.kind = model.KindText
	default:
		if !layout.Type.Known() {
			layout.Type.Size = elementSize(&layout, bounds)
		}
		layout.kind, layout.element = model.KindArray, numberKind(name, base, &layout.Type, machine)
	}
	return Field{Name: name, Declared: declared, Layout: layout}, true
}

// splitDeclaration takes the name out of "char comm[16]" or "__data_loc char[] name".
func splitDeclaration(declaration string) (name, declared string) {
	end := len(declaration)
	for depth := 0; end > 0 && (depth > 0 || declaration[end-1] == ']'); end-- {
		switch declaration[end-1] {
		case ']':
			depth++
		case '[':
			depth--
		}
	}
	head := strings.TrimSpace(declaration[:end])
	start := strings.LastIndexAny(head, " \t*]") + 1
	return head[start:], strings.TrimSpace(head[:start]) + declaration[end:]
}

func attribute(attributes, key string) (int, bool) {
	_, rest, _ := strings.Cut(attributes, key)
	digits, _, _ := strings.Cut(rest, ";")
	n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, extentBits)
	return int(n), err == nil
}

func isNumberSize(size int) bool { return size == 1 || size == 2 || size == 4 || size == 8 }

// elementSize works out the width of an unknown type from the length of its
// array. Failing that, the field reads as bytes.
func elementSize(layout *Layout, bounds string) int {
	count, err := strconv.Atoi(strings.TrimSuffix(bounds, "]"))
	if err == nil && count > 0 && layout.storage == inline && layout.Size%count == 0 && isNumberSize(layout.Size/count) {
		return layout.Size / count
	}
	return 1
}

// numberKind says how a number reads best. It clears the sign of a pointer,
// which some kernels declare as signed.
func numberKind(name, base string, t *ctype.Type, machine ctype.Machine) model.Kind {
	switch {
	case strings.Contains(base, "*"), base == "cpumask_t":
		t.Signed = false
		return model.KindAddress
	case t.Signed:
		return model.KindInt
	case t.Size >= machine.LongSize && (t.Size == 8 || base == "unsigned long") && namesAddress(name):
		return model.KindAddress
	}
	return model.KindUint
}

// namesAddress knows the names under which events keep an address in an integer.
func namesAddress(name string) bool {
	switch name[strings.LastIndexByte(name, '_')+1:] {
	case "ip", "rip", "pc", "func", "function", "caller", "site", "callsite", "addr", "address", "vaddr":
		return true
	}
	return false
}
