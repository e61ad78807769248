package symbols

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// demangled leaves any name but C++'s and Rust's as it is.
func demangled(name string) string {
	const maxLengthBits = 12
	name, isStub := strings.CutSuffix(name[:min(len(name), maxNameBytes)], stubSuffix)
	if plain, err := demangle.ToString(keepUnderscores(name), demangle.NoParams, demangle.MaxLength(maxLengthBits)); err == nil {
		name = plain
	}
	if isStub {
		return name + stubSuffix
	}
	return name
}

// legacyRust is Rust's older mangling: C++'s nested name, whose last part is a hash.
var legacyRust = regexp.MustCompile(`^_ZN.*17h[0-9a-f]{16}E(\.|$)`)

// keepUnderscores doubles the underscore that starts a part of such a name. The
// demangler drops one, which the compiler adds only before an escape.
func keepUnderscores(name string) string {
	if !legacyRust.MatchString(name) {
		return name
	}
	kept, rest := "_ZN", name[len("_ZN"):]
	for {
		after := strings.TrimLeft(rest, "0123456789")
		size, err := strconv.Atoi(rest[:len(rest)-len(after)])
		if err != nil || size > len(after) {
			return kept + rest
		}
		part := after[:size]
		if strings.HasPrefix(part, "_") && !strings.HasPrefix(part, "_$") {
			part = "_" + part
		}
		kept, rest = kept+strconv.Itoa(len(part))+part, after[size:]
	}
}
