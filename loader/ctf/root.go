package ctf

// Root returns the folder that holds all the files of the traces.
func (f *Folder) Root() string { return f.root }
