//go:build !linux || ci || nogui

package display

// Open has nothing to find out: there is always a display here, or none is used.
func Open(string) error { return nil }
