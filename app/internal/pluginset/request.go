package pluginset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin"
)

// Request is what the user asked for.
type Request struct {
	// Add and Remove hold plugins' names and scripts' paths.
	Add, Remove []string
	// Params holds plugins' parameters as NAME=VALUE, or PLUGIN.NAME=VALUE for one plugin alone.
	Params []string
	// BuiltIn switches on the built-in plugins that Add does not name.
	BuiltIn bool
	// Folder holds scripts that are always on. It may be empty, or not exist.
	Folder string
}

var builtIn = sync.OnceValue(builtin.All)

// kernelSharkNames gives tracefin's name for each of KernelShark's plugins. Those
// with none do what tracefin always does.
var kernelSharkNames = map[string]string{
	"sched_events": "sched", "kvm_combo": "kvm", "missed_events": "", "event_field_plot": "", "latency_plot": "",
}

// Load fails only on wrong usage. A script that does not compile becomes a plugin
// whose Attach says so.
func Load(r Request) (*Set, error) {
	params, err := parseParams(r.Params)
	if err != nil {
		return nil, err
	}
	s := &Set{folder: r.Folder, off: map[string]bool{}, params: params}
	taken := map[string]bool{}
	for _, p := range slices.Concat(builtIn(), plugins.Registered()) {
		if name := claimName(taken, p.Name); name != p.Name || len(params) > 0 {
			own := *p
			own.Name, own.Params, p = name, params.of(name), &own
		}
		s.compiled = append(s.compiled, p)
	}
	for _, p := range builtIn() {
		s.off[p.Name] = !r.BuiltIn
	}
	s.refresh()
	for _, value := range r.Add {
		name, path, err := s.resolve(value)
		if err != nil {
			return nil, err
		}
		if delete(s.off, name); path != "" {
			s.added = append(s.added, path)
			s.refresh()
		}
	}
	for _, value := range r.Remove {
		name, path, err := s.resolve(value)
		switch {
		case err != nil:
			return nil, err
		case path != "":
			s.removed = append(s.removed, path)
		case name != "":
			s.off[name] = true
		}
	}
	return s, params.check(s.Plugins())
}

// resolve returns the plugin's name or the script's path that a value stands for, or neither.
func (s *Set) resolve(value string) (name, path string, err error) {
	var names []string
	for _, p := range s.known() {
		names = append(names, p.Name)
	}
	if slices.Contains(names, value) {
		return value, "", nil
	}
	if own, found := kernelSharkNames[value]; found && (own == "" || slices.Contains(names, own)) {
		return own, "", nil
	}
	if strings.HasSuffix(value, ".so") {
		return "", "", libraryError(value)
	}
	if isFile(value) {
		return "", value, nil
	}
	if filepath.Base(value) != value && value != "" || strings.HasSuffix(value, scriptSuffix) {
		_, err := os.Stat(value)
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = failure.Err
		}
		return "", "", fmt.Errorf("plugin %s: %w", value, cmp.Or(err, errors.New("it is not a regular file")))
	}
	return "", "", fmt.Errorf("no plugin is called %q: give a script's path, or one of %s", value, strings.Join(names, ", "))
}

func libraryError(path string) error {
	advice := "write it as a " + scriptSuffix + " script, as docs/plugins.md shows"
	if own, found := kernelSharkNames[strings.TrimPrefix(strings.TrimSuffix(filepath.Base(path), ".so"), "plugin-")]; own != "" {
		advice = fmt.Sprintf("write %q instead", own)
	} else if found {
		advice = "leave it out, since tracefin always does what it does"
	}
	return fmt.Errorf("plugin %s: tracefin cannot load KernelShark's libraries: %s", path, advice)
}
