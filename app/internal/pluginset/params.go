package pluginset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
)

// param is one parameter, for the plugin of some name or else for all.
type param struct{ plugin, name, value string }

type params []param

func parseParams(texts []string) (all params, _ error) {
	for _, text := range texts {
		key, value, found := strings.Cut(text, "=")
		dot := strings.LastIndex(key, ".")
		if !found || dot == 0 || dot == len(key)-1 {
			return nil, fmt.Errorf("--param %q: write NAME=VALUE, or PLUGIN.NAME=VALUE", text)
		}
		all = append(all, param{key[:max(dot, 0)], key[dot+1:], value})
	}
	return all, nil
}

// of returns one plugin's values. Its own outrank those for all, and a later one an earlier.
func (all params) of(plugin string) (values map[string]string) {
	for _, owner := range []string{"", plugin} {
		for _, p := range all {
			if p.plugin != owner {
				continue
			}
			if values == nil {
				values = map[string]string{}
			}
			values[p.name] = p.value
		}
	}
	return values
}

func (all params) check(on []*plugins.Plugin) error {
	for _, p := range all {
		if p.plugin != "" && !slices.ContainsFunc(on, func(one *plugins.Plugin) bool { return one.Name == p.plugin }) {
			return fmt.Errorf("--param %s.%s: no plugin called %q is on", p.plugin, p.name, p.plugin)
		}
	}
	return nil
}

// Warnings returns a sentence for each script that was named and matches no event
// in any stream, and for each parameter that no plugin took.
func (s *Set) Warnings(results engine.Results) (warnings []string) {
	for _, p := range s.Named() {
		if !slices.ContainsFunc(results, func(r *engine.Result) bool { return r.Plugin == p && (r.Matched() || r.Err() != nil) }) {
			warnings = append(warnings, fmt.Sprintf("%s matches no event of the trace; 'tracefin info' lists them", p.File))
		}
	}
	for _, p := range s.params {
		if !slices.ContainsFunc(results, func(r *engine.Result) bool {
			return (p.plugin == "" || p.plugin == r.Plugin.Name) && (r.Took(p.name) || r.Err() != nil)
		}) {
			warnings = append(warnings, fmt.Sprintf("no plugin takes the parameter %s", strings.TrimPrefix(p.plugin+"."+p.name, ".")))
		}
	}
	return warnings
}
