//go:build !linux

package ordinary

func isKernels(string) bool { return false }
