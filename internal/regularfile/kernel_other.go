//go:build !linux

package regularfile

func isKernels(string) bool { return false }
