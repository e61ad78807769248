// Package script makes plugins of Starlark files. docs/plugins.md describes the language.
package script

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracefin/tracefin/internal/regularfile"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

const maxSource = 1 << 20

// script is a compiled file, which all its streams share.
type script struct {
	path    string
	program *starlark.Program
	limits  limits
	// log takes what it prints.
	log io.Writer
}

// Load reads and compiles a script. If that fails, the plugin's Attach returns why.
// What the script prints goes to standard error.
func Load(path string) *plugins.Plugin {
	return (&script{path: path, limits: usualLimits, log: os.Stderr}).load()
}

func (s *script) load() *plugins.Plugin {
	source, err := read(s.path)
	if err == nil {
		err = s.compile(source)
	}
	plugin := &plugins.Plugin{
		Name: strings.TrimSuffix(filepath.Base(s.path), ".star"), About: firstRemark(source), File: s.path, Attach: s.attach,
	}
	if err != nil {
		plugin.Attach = func(plugins.Stream) error { return err }
	}
	return plugin
}

func read(path string) (string, error) {
	file, _, err := regularfile.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	source, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSource+1))
	if len(source) > maxSource {
		return "", fmt.Errorf("%s: a script may not be larger than 1 MiB", path)
	}
	return string(source), err
}

// errorAt takes a cause that may quote the trace.
func errorAt(at syntax.Position, cause string) error { return errors.New(messageAt(at, cause)) }

func messageAt(at syntax.Position, text string) string {
	const longest = 1000
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	return model.Printable(fmt.Sprintf("%s:%d: %s", at.Filename(), at.Line, text))
}

// firstRemark returns the first line of the comment or docstring that a script starts with.
func firstRemark(source string) string {
	inDocstring := false
	for line := range strings.FieldsFuncSeq(source, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch line = strings.TrimSpace(line); {
		case line == "" || strings.HasPrefix(line, "#!"):
			continue
		case line[0] == '#':
			line = strings.TrimLeft(line, "#")
		case line[0] == '"' || line[0] == '\'':
			line, inDocstring = strings.Trim(line, line[:1]), !inDocstring && len(line) == len(`"""`)
		case inDocstring:
			line = strings.TrimSuffix(strings.TrimSuffix(line, `"""`), "'''")
		default:
			return ""
		}
		if line = strings.TrimSpace(line); line != "" {
			return model.Printable(line)
		}
	}
	return ""
}
