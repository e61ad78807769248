//go:build !linux

package affinity

// Avoid does nothing, since only Linux is recorded.
func Avoid([]int, int) error { return nil }

// MakeIdle does nothing either.
func MakeIdle(int) {}
