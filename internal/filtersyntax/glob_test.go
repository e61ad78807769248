package filtersyntax_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/internal/filtersyntax"
)

func TestGlob(t *testing.T) {
	for _, test := range []struct {
		pattern         string
		matches, misses []string
	}{
		{``, []string{""}, []string{"a"}},
		{`*`, []string{"", "a/b"}, nil},
		{`*sh`, []string{"sh", "shsh"}, []string{"shs"}},
		{`a*b*c`, []string{"abc", "acbbcc"}, []string{"acb"}},
		{`?`, []string{"/", "\xff"}, []string{"", "é"}},
		{`[a-cx]`, []string{"a", "c", "x"}, []string{"-", "d", ""}},
		{`[!a-c]`, []string{"d", "!"}, []string{"b", ""}},
		{`[^a]`, []string{"^", "a"}, []string{"b"}},
		{`[]a-]`, []string{"]", "a", "-"}, []string{"b"}},
		{`[ab`, []string{"[ab"}, []string{"a"}},
		{`\*\\`, []string{`*\`}, []string{`a\`}},
		{`a\`, []string{`a\`}, []string{"a"}},
		{strings.Repeat("*a", 50) + "b", nil, []string{strings.Repeat("a", 1000)}},
	} {
		for _, text := range test.matches {
			assert.True(t, filtersyntax.Glob(test.pattern, text), "%q ~ %q", text, test.pattern)
		}
		for _, text := range test.misses {
			assert.False(t, filtersyntax.Glob(test.pattern, []byte(text)), "%q ~ %q", text, test.pattern)
		}
	}
}
