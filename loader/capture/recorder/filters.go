//go:build linux

package recorder

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// applyFilters gives each event its filters. As with the kernel's filter for a whole
// system, one that is meant for many events need only suit some of them.
func applyFilters(l lease, events []event, note func(string)) error {
	var tried []filter
	accepted, refused := map[filter]bool{}, map[filter][]error{}
	for _, e := range events {
		var kept []filter
		for _, f := range e.filters {
			if !slices.Contains(tried, f) {
				tried = append(tried, f)
			}
			if err := setFilter(l, e, f.text); err != nil {
				refused[f] = append(refused[f], err)
			} else {
				accepted[f], kept = true, append(kept, f)
			}
		}
		var err error
		switch _, isTop := l.(*borrowedTop); {
		case len(kept) == 1 && len(e.filters) == 1:
		case len(kept) > 0:
			err = setFilter(l, e, anyOf(kept))
		case isTop || len(e.filters) > 0:
			err = ifPresent(l.set(e.file("filter"), noFilter))
		}
		if err != nil {
			return err
		}
	}
	for _, f := range tried {
		switch errs := refused[f]; {
		case !accepted[f]:
			return errs[0]
		case len(errs) > 0:
			note(fmt.Sprintf("the filter %q does not suit %d of the events of %s, so it does not limit them", f.text, len(errs), f.pattern))
		}
	}
	return nil
}

func setFilter(l lease, e event, text string) error {
	err := l.set(e.file("filter"), text)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the kernel cannot filter %s", e.name)
	case !errors.Is(err, unix.EINVAL):
		return err
	}
	// The file now holds the filter, a caret and the reason.
	answer, _ := l.dir().Read(e.file("filter"))
	reason := "it is too long or malformed"
	if _, after, found := strings.Cut(answer, "parse_error: "); found {
		reason, _, _ = strings.Cut(after, "\n")
	}
	format, _ := l.dir().Read(e.file("format"))
	return fmt.Errorf("the kernel refuses the filter %q for %s: %s. The event's fields are %s",
		text, e.name, reason, strings.Join(fieldNames(format), ", "))
}

func fieldNames(format string) (names []string) {
	for line := range strings.Lines(format) {
		declaration, isField := strings.CutPrefix(strings.TrimSpace(line), "field:")
		declaration, _, _ = strings.Cut(declaration, ";")
		if isField {
			if at := strings.LastIndexByte(declaration, '['); at >= 0 && strings.HasSuffix(declaration, "]") {
				declaration = declaration[:at]
			}
			names = append(names, declaration[strings.LastIndexAny(declaration, " *")+1:])
		}
	}
	return names
}
