package session

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader"
)

// findTraces returns the session of those of a document's traces that can be read.
func findTraces(at place, saved document) (s Session, notes []string, err error) {
	s.State = saved.State
	var absent []int
	var reasons []string
	for i, to := range saved.Files {
		path, note, err := findTrace(at, to, hasNamesake(to, saved.Files))
		if err != nil {
			reason := fmt.Sprintf("%s cannot be read (%v)", forPeople(path), cause(err))
			if errors.Is(err, fs.ErrNotExist) {
				reason = forPeople(path) + " is missing"
			}
			if to.path() == loader.StandardInput && !to.known() {
				reason = "- came on standard input and cannot be read again"
			}
			absent, reasons = append(absent, i), append(reasons, reason)
			note = "The trace " + reason + ", so the session opens without it."
		}
		if s.Files = append(s.Files, path); note != "" {
			notes = append(notes, note)
		}
	}
	if len(absent) == len(saved.Files) {
		return Session{}, nil, fmt.Errorf("none of its traces can be opened: %s", strings.Join(reasons, "; "))
	}
	for _, file := range slices.Backward(absent) {
		s = s.Without(file)
	}
	return s, notes, nil
}

// hasNamesake is true of host/trace.dat and guest/trace.dat. A trace.dat beside
// the session cannot be both.
func hasNamesake(to reference, all []reference) bool {
	return slices.ContainsFunc(all, func(other reference) bool {
		return other.path() != to.path() && baseName(other.path()) == baseName(to.path())
	})
}

// findTrace looks at the stored path and beside the session, and prefers a file
// that has not changed. Beside an error it returns the stored path.
func findTrace(at place, to reference, ambiguous bool) (path, note string, err error) {
	const changed = " has changed since the session was saved, so markers and the view may not fit it."
	if len(to.path()) > maxText {
		return shorten(to.path(), maxName), "", fmt.Errorf("its path is longer than %d bytes", maxText)
	}
	stored, name := at.absolute(to.path()), baseName(to.path())
	found, err := fingerprintOf(stored)
	if err == nil && (!to.known() || found == to.fingerprint) {
		return stored, "", nil
	}
	var standIn string
	for _, beside := range []string{filepath.Join(at.namedFolder, name), filepath.Join(at.folder(), name)} {
		if found, err := fingerprintOf(beside); err == nil {
			if found == to.fingerprint {
				return beside, "", nil
			}
			standIn = beside
		}
	}
	switch {
	case err == nil:
		return stored, "The trace " + forPeople(stored) + changed, nil
	case standIn == "" || ambiguous:
		return stored, "", err
	}
	note = fmt.Sprintf("The trace %s is missing, so %s opens in its place.", forPeople(stored), forPeople(standIn))
	if to.known() {
		note += " It" + changed
	}
	return standIn, note, nil
}
