package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt"
	"github.com/tracefin/tracefin/loader/eventfmt/cexpr"
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
)

// part is a conversion as a pattern has it. The field is "" for one that shows none as it is.
type part struct {
	before, field, kind, shape string
	padded                     bool
	argument                   *cexpr.Node
}

func (p part) isFree() bool {
	return p.kind == "words" || p.kind == "ip" || p.kind == "task" || p.kind == "label" || p.kind == "char"
}

// patternOf returns "" for a format that no pattern can follow.
func patternOf(format *eventfmt.Format) string {
	nodes, err := cexpr.ParseList(format.PrintFormat())
	if err != nil || len(nodes) == 0 || nodes[0].Kind != cexpr.String {
		return ""
	}
	source := strings.TrimSpace(nodes[0].Text)
	pieces, tail, err := printf.Parse(source, ctype.Machine{LongSize: 8})
	if err != nil || len(pieces) == 0 || strings.Contains(source, "\n") {
		return ""
	}
	var parts []part
	arguments := nodes[1:]
	for _, piece := range pieces {
		for _, star := range []bool{piece.Spec.StarWidth, piece.Spec.StarPrecision} {
			if star && len(arguments) > 0 {
				arguments = arguments[1:]
			}
		}
		if len(arguments) == 0 {
			return ""
		}
		parts = join(parts, partOf(format, piece, arguments[0]))
		if port := portOf(format, piece, arguments[0]); port != "" {
			parts = append(parts, part{before: ":", field: port, kind: "int"})
		}
		arguments = arguments[1:]
	}
	var pattern strings.Builder
	escape, steps := strings.NewReplacer(`\`, `\\`, "{", `\{`, "~", `\~`), len(parts)
	for _, p := range parts {
		blanks := ""
		if p.padded {
			blanks, steps = "~", steps+1
		}
		fmt.Fprintf(&pattern, "%s%s{%s:%s}", escape.Replace(p.before), blanks, p.field, strings.TrimSuffix(p.kind+"/"+p.shape, "/"))
	}
	if steps >= textevent.MaxSteps {
		return ""
	}
	return pattern.String() + escape.Replace(tail)
}

// join adds a part, or makes one of it and the part before.
func join(parts []part, next part) []part {
	if len(parts) == 0 {
		return append(parts, next)
	}
	switch last := &parts[len(parts)-1]; {
	case (next.before == "," || next.before == ":") && deviceOf(last.argument, ">>") != "" && deviceOf(last.argument, ">>") == deviceOf(next.argument, "&"):
		last.field, last.kind, last.shape = deviceOf(next.argument, "&"), "device", ""
	case next.before != "" || !last.isFree() && next.isFree():
		return append(parts, next)
	case last.field == next.field && last.field != "" && last.isFree() && next.isFree() && last.kind != "words":
		last.kind = "label"
	default: // Nothing tells where the one ends.
		last.field, last.kind, last.shape, last.argument = "", "words", "", nil
	}
	return parts
}

// portOf returns the field that repeats the port at the end of a socket's address, or "".
func portOf(format *eventfmt.Format, piece printf.Piece, argument *cexpr.Node) string {
	side, isAddress := strings.CutSuffix(fieldOf(argument), "addr")
	if _, found := format.Layout(side + "port"); found && isAddress && piece.Spec.Suffix == "ISpc" {
		return side + "port"
	}
	return ""
}

// orFailureOf returns the field in "FIELD != -1UL ? FIELD : 0", or "".
func orFailureOf(node *cexpr.Node) string {
	if node = bare(node); node.Kind != cexpr.Conditional || bare(node.Args[2]).Text != "0" {
		return ""
	}
	if test, field := bare(node.Args[0]), fieldOf(node.Args[1]); test.Text == "!=" && fieldOf(test.Args[0]) == field && test.Args[1].Text == "-" && mentions(test.Args[1], "1UL") {
		return field
	}
	return ""
}

// deviceOf returns the field in what MAJOR or MINOR expands to, or "".
func deviceOf(node *cexpr.Node, operator string) string {
	if node = bare(node); node == nil || node.Kind != cexpr.Binary || node.Text != operator || !mentions(node.Args[1], "20") {
		return ""
	}
	return fieldOf(node.Args[0])
}

func mentions(node *cexpr.Node, text string) bool {
	return node.Text == text || slices.ContainsFunc(node.Args, func(arg *cexpr.Node) bool { return mentions(arg, text) })
}

func bare(node *cexpr.Node) *cexpr.Node {
	for node != nil && node.Kind == cexpr.Cast {
		node = node.Args[1]
	}
	return node
}

// fieldOf returns the field that an expression is, or "".
func fieldOf(node *cexpr.Node) string {
	switch node = bare(node); {
	case node.Kind == cexpr.Member && node.Args[0].Text == "REC":
		return node.Text
	case node.Kind == cexpr.Call && (node.Text == "__get_str" || node.Text == "__get_rel_str"):
		return node.Args[0].Text
	}
	return ""
}

// inputsOf adds the fields that an expression reads.
func inputsOf(node *cexpr.Node, fields map[string]bool) {
	if node == nil {
		return
	}
	if field := fieldOf(node); field != "" {
		fields[field] = true
	}
	for _, arg := range node.Args {
		inputsOf(arg, fields)
	}
}

func partOf(format *eventfmt.Format, piece printf.Piece, argument *cexpr.Node) part {
	spec := piece.Spec
	p := part{before: piece.Literal, kind: "words", padded: spec.Width > 0 && !spec.PadsWithZeros(), argument: argument}
	name := fieldOf(argument)
	field, isField := format.Layout(name)
	switch {
	case spec.Verb == 's' && isField && field.IsText() && spec.Precision < 0:
		if p.field = name; field.Size == 16 && !field.IsDynamic() || strings.HasSuffix(name, "comm") {
			p.kind = "task"
		}
		return p
	case spec.Verb == 's' || spec.Verb == 'c':
		return labelOf(format, p, spec.Verb)
	case isField && (spec.Suffix == "I4" && field.Size == 4 || (spec.Suffix == "I6" || spec.Suffix == "I6c") && field.Size == 16):
		p.field, p.kind = name, "ip"
		return p
	case spec.Dereferences() && !spec.ShowsSymbol():
		return p
	case spec.ShowsSymbol():
		p.kind = "symbol"
	case spec.Verb == 'p':
		p.kind = "pointer"
	case spec.Verb == 'o':
		p.kind = "octal"
	case spec.Verb == 'd' || spec.Verb == 'u' || spec.IsAlternate():
		p.kind = "int"
	default:
		var prefixed bool
		if p.before, prefixed = strings.CutSuffix(p.before, "0x"); prefixed {
			p.kind = "int"
		} else {
			p.kind = "hex"
		}
	}
	if field := orFailureOf(argument); field != "" && p.kind == "int" {
		p.field, p.kind = field, "orfailure"
	}
	// A conversion that is narrower than its field shows only a part of it.
	if isField && field.IsNumber() && spec.Type.Size >= field.Size {
		p.field, p.shape = name, shapeOf(&field, spec.Verb)
	}
	return p
}

// labelOf takes a text that is made from one number for that number's name, as eventfmt does.
func labelOf(format *eventfmt.Format, p part, verb byte) part {
	if verb == 'c' {
		p.kind = "char"
	}
	inputs := map[string]bool{}
	inputsOf(p.argument, inputs)
	for name := range inputs {
		if field, ok := format.Layout(name); ok && field.IsNumber() && len(inputs) == 1 {
			if p.field = name; verb == 's' {
				p.kind = "label"
			}
		}
	}
	return p
}

// shapeOf narrows a number only where its conversion has the other sign, since other kernels may have another type.
func shapeOf(field *eventfmt.Layout, verb byte) string {
	switch signed := field.Type.Signed; {
	case field.IsAddress():
		return "address"
	case signed && verb != 'd':
		return fmt.Sprint("i", 8*field.Size)
	case !signed && verb == 'd':
		return fmt.Sprint("u", 8*field.Size)
	case verb == 'd' || verb == 'u':
		return ""
	default:
		return "u64"
	}
}
