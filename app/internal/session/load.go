package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Load reads one of our session files or one of KernelShark's. The session
// holds only the traces that can be read, and only values that are safe to
// show. The notes are sentences for the user about all that was left out or has
// changed. An error names the file and the cause.
//
// A KernelShark session with a marker takes as long as indexing its traces.
func Load(ctx context.Context, path string) (s Session, notes []string, err error) {
	if s, notes, err = load(ctx, path); err != nil {
		return Session{}, nil, fmt.Errorf("%s: %w", path, cause(err))
	}
	return s, notes, nil
}

func load(ctx context.Context, path string) (Session, []string, error) {
	text, err := readJSON(path)
	if err != nil {
		return Session{}, nil, err
	}
	at, err := placeOf(path)
	if err != nil {
		return Session{}, nil, err
	}
	// The version comes first: a newer file may have any shape.
	kind, err := decode[header](text)
	switch {
	case err != nil:
		return Session{}, nil, err
	case kind.Type == sharkType:
		return importShark(ctx, at, text)
	case kind.Type != documentType:
		return Session{}, nil, errNotASession
	case kind.Version < 1:
		return Session{}, nil, errors.New(`its "version" is missing or less than 1`)
	case kind.Version > version:
		return Session{}, nil, fmt.Errorf(
			"a newer tracefin saved this session: it has version %d, and this one reads up to %d", kind.Version, version)
	}
	saved, err := decode[document](text)
	if err != nil {
		return Session{}, nil, err
	}
	return restore(at, saved)
}

func restore(at place, saved document) (Session, []string, error) {
	switch count := len(saved.Files); {
	case count == 0:
		return Session{}, nil, errors.New("it names no trace")
	case count > maxFiles:
		return Session{}, nil, fmt.Errorf("it names more than the %d traces that a session may have", maxFiles)
	}
	mended := sanitise(&saved.State, len(saved.Files))
	s, notes, err := findTraces(at, saved)
	return s, slices.Concat(notes, mended), err
}
