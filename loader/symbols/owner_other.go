//go:build !linux

package symbols

// No trace is made on such a machine, so none of its files is the traced one.

func isMappedFile(string, Mapping) bool { return false }

func isOwn(string) bool { return false }
