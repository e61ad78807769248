package loader

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tracefin/tracefin/internal/tempfile"
	"github.com/tracefin/tracefin/loader/ctf"
	"github.com/tracefin/tracefin/loader/perfdata"
)

// perfFolderName matches the files that perf record --threads writes.
var perfFolderName = regexp.MustCompile(`^data(?:\.\d+)?$`)

// extraction is a temporary folder for the members that are read by their paths. It has
// only folders and regular files, and [os.Root] keeps every name within it.
type extraction struct {
	root  *os.Root
	names []string
	// err is why the folder cannot be made.
	err error
}

func (e *extraction) add(ctx context.Context, name string, data io.Reader) error {
	if e.root == nil {
		if e.root, e.err = tempfile.NewFolder(); e.err != nil {
			return e.err
		}
	}
	local := filepath.FromSlash(name)
	err := e.root.MkdirAll(filepath.Dir(local), 0o700)
	if err == nil {
		var file *os.File
		if file, err = e.root.OpenFile(local, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
			e.names = append(e.names, name)
			_, err = io.Copy(file, cancellable{ctx, data})
			err = errors.Join(err, file.Close())
		}
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("it cannot be written to a temporary folder: %s", pathError.Err.Error())
	}
	return err
}

func (e *extraction) remove() error {
	root := e.root
	if e.root = nil; root == nil {
		return nil
	}
	return errors.Join(root.Close(), os.RemoveAll(root.Name()))
}

// openFolders opens the recordings among the extracted members.
func (a *archive) openFolders(ctx context.Context) error {
	if a.folder.root == nil {
		return nil
	}
	root, before, used := a.folder.root.Name(), len(a.members.parts), map[string]bool{}
	hasCTF := false
	for _, name := range slices.Compact(slices.Sorted(slices.Values(a.folder.names))) {
		switch path.Base(name) {
		case "metadata":
			hasCTF, used[path.Dir(name)], used[path.Join(path.Dir(name), "index")] = true, true, true
		case "data":
			if folder, found := perfdata.FolderOf(filepath.Join(root, filepath.FromSlash(name))); found && len(a.members.parts) < maxTraces {
				file, err := perfdata.OpenFolder(ctx, folder)
				a.damage.Note(a.note(name, a.members.keep(part{name: name, recording: file}, err)))
				used[path.Dir(name)] = true
			}
		}
	}
	if hasCTF {
		if folder, err := ctf.Open(ctx, root); folder != nil || err != nil {
			a.damage.Note(a.note("CTF", a.members.keep(part{name: "CTF", recording: folder}, err)))
		}
	}
	isUsed := len(a.members.parts) > before
	for _, name := range a.folder.names {
		if !isUsed || !used[path.Dir(name)] {
			a.others = append(a.others, name)
		}
	}
	if !isUsed {
		return errors.Join(ctx.Err(), a.folder.remove())
	}
	return ctx.Err()
}
