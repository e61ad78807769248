// Package script makes plugins of Starlark files. docs/plugins.md describes the language.
package script

import (
	"os"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/tracefin/tracefin/plugins"
)

// Load reads a script. If that fails, the plugin's Attach returns why.
func Load(path string) *plugins.Plugin {
	source, err := os.ReadFile(path)
	if err == nil {
		_, _, err = starlark.SourceProgramOptions(&syntax.FileOptions{}, path, source, func(string) bool { return false })
	}
	return &plugins.Plugin{Name: strings.TrimSuffix(filepath.Base(path), ".star"), File: path, Attach: func(plugins.Stream) error { return err }}
}
