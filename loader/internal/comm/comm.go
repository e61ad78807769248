// Package comm holds the kernel's rules for a task's name.
package comm

import "bytes"

// MaxLength is what the kernel cuts a name to.
const MaxLength = 15

// OfProgram returns the name that a task takes when it executes a path.
func OfProgram(path []byte) []byte {
	name := path[bytes.LastIndexByte(path, '/')+1:]
	return name[:min(len(name), MaxLength)]
}
