package script

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// mostDigits bounds a number's text, which takes the square of its length to read.
const mostDigits = 20_000

// checkText refuses what the parser would misread or labour over.
func (s *script) checkText(source string) error {
	line, digits := int32(1), 0
	for _, c := range []byte(source) {
		if digits++; c < '0' || c > '9' {
			digits = 0
		}
		switch {
		case c == '\n':
			line++
		case c == 0: // The parser would take it for the end of the file.
			return errorAt(syntax.MakePosition(&s.path, line, 1), "a script is text, and cannot hold a zero byte")
		case digits > mostDigits:
			return errorAt(syntax.MakePosition(&s.path, line, 1), fmt.Sprintf("a number may not have more than %d digits", mostDigits))
		}
	}
	return nil
}

// predeclaredTest lets all unknown names pass but the first. Only that one is
// reported, and the resolver would search every other name for the spelling of each.
func predeclaredTest() func(name string) bool {
	missed := false
	return func(name string) bool {
		switch {
		case functions[name] != nil || guards[name] != nil || slices.Contains(moduleNames, name):
			return true
		case starlark.Universe.Has(name):
			return false
		}
		passes := missed
		missed = true
		return passes
	}
}

func (s *script) compile(source string) error {
	if err := s.checkText(source); err != nil {
		return err
	}
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}
	file, err := options.Parse(s.path, source, 0)
	if err == nil {
		err = rewrite(file)
	}
	if err == nil {
		s.program, err = starlark.FileProgram(file, predeclaredTest())
	}
	if fault, ok := errors.AsType[syntax.Error](err); ok {
		return errorAt(fault.Pos, fault.Msg)
	}
	if faults, ok := errors.AsType[resolve.ErrorList](err); ok {
		return errorAt(faults[0].Pos, faults[0].Msg)
	}
	if err == nil && s.program.NumLoads() > 0 {
		_, at := s.program.Load(0)
		return errorAt(at, "a script cannot load other files")
	}
	return err
}
