package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
)

// IsOneOf reports whether a path names one of some inputs, by whatever link, or a
// file in one that is a folder. The input "-" is what standard input comes from.
func IsOneOf(path string, inputs []string) bool {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		target, err = filepath.Abs(target)
	}
	if err != nil {
		return false
	}
	for _, name := range inputs {
		input, err := os.Stat(name)
		if name == "-" {
			input, err = os.Stdin.Stat()
		}
		if err == nil && isWithin(target, input) {
			return true
		}
	}
	return false
}

func isWithin(path string, input fs.FileInfo) bool {
	info, err := os.Stat(path)
	if err == nil && os.SameFile(info, input) {
		return true
	}
	folder := filepath.Dir(path)
	return input.IsDir() && folder != path && isWithin(folder, input)
}
