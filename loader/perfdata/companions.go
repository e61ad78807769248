package perfdata

import "github.com/tracefin/tracefin/loader/symbols"

// Companions returns the files outside the recording that name its frames, if they exist.
func (f *File) Companions() []string {
	if f.kernelBuildID() == "" {
		return nil
	}
	return []string{symbols.SavedKallsyms(f.kernelBuildID())}
}
