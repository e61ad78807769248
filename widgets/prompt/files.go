package prompt

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// FileChooser is a dialog for a path, which can be typed or clicked together.
type FileChooser struct {
	// Action is the label of the button that chooses.
	Title, Action string
	// Initial is a folder, with a separator at its end, or else a path that typing replaces.
	Initial string
	// Folders lets the listed folder itself be chosen.
	Folders bool
	// Chosen gets an absolute path, which need not exist.
	Chosen func(path string)
}

// maxListed bounds the entries of a folder that are listed. Any other can be typed.
const maxListed = 20_000

type fileEntry struct {
	name, size, date string
	isFolder         bool
}

type fileDialog struct {
	FileChooser
	window fyne.Window
	box    *dialog.CustomDialog
	path   *kit.Entry
	list   *widget.List
	hint   *widget.Label

	// entries is those of folder, once it has been read, and matches those that start as the typed name does.
	folder           string
	entries, matches []fileEntry
	fault            string
	// current is the highlighted line, or -1.
	current int
	// isFilling is set while a click or a key writes the path, which then narrows nothing.
	isFilling bool
}

// ChooseFile shows a file chooser.
func ChooseFile(window fyne.Window, chooser FileChooser) {
	d := &fileDialog{FileChooser: chooser, window: window, path: kit.NewEntry("Type a path"), hint: &widget.Label{SizeName: theme.SizeNameCaptionText, Truncation: fyne.TextTruncateEllipsis}}
	d.list = widget.NewList(func() int { return len(d.matches) }, newFileRow, d.fillRow)
	d.list.HideSeparators = true
	d.list.OnSelected = func(line widget.ListItemID) {
		d.list.UnselectAll()
		window.Canvas().Focus(d.path)
		if line == d.current && !d.matches[line].isFolder {
			d.choose()
		} else {
			d.take(line)
		}
	}
	d.path.OnKey, d.path.OnChanged = d.typedKey, func(string) { d.follow() }
	d.path.WantsTab = func() bool { return len(d.matches) > 0 }
	d.box = dialog.NewCustomWithoutButtons(kit.Name(chooser.Title), container.NewBorder(d.path, d.hint, nil, nil, d.list), window)
	restOnClose(d.box, d.path)
	action := newKeyButton(chooser.Action, d.box.Hide, d.choose)
	action.OnTapped = d.choose
	d.box.SetButtons([]fyne.CanvasObject{newKeyButton("Cancel", d.box.Hide, nil), action})
	d.box.Resize(window.Canvas().Size().Min(fyne.NewSize(820, 560)))
	d.box.Show()
	window.Canvas().Focus(d.path)
	d.fill(chooser.Initial)
	d.path.SelectAll()
}

func (d *fileDialog) fill(path string) {
	d.isFilling = true
	d.path.SetTextAt(model.Printable(path), len([]rune(model.Printable(path))))
	d.Initial, d.isFilling = path, false
	d.look()
}

// typed returns the path in the entry. That may stand for one which is not printable.
func (d *fileDialog) typed() string {
	if d.path.Text == model.Printable(d.Initial) {
		return d.Initial
	}
	text := strings.TrimSpace(d.path.Text)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(text, "~/") {
		return home + text[1:]
	}
	return text
}

// resolved takes a bare name to be in the folder that is listed.
func (d *fileDialog) resolved() (folder, name string) {
	if folder, name = filepath.Split(d.typed()); folder == "" {
		return d.folder, name
	}
	if whole, err := filepath.Abs(folder); err == nil {
		folder = whole
	}
	return folder, name
}

func (d *fileDialog) follow() {
	if !d.isFilling {
		d.current = -1
		d.look()
		d.narrow()
	}
}

// look reads the typed folder in the background, if it is another: it may be on a slow network.
func (d *fileDialog) look() {
	folder, _ := d.resolved()
	if folder == d.folder {
		return
	}
	d.folder, d.entries, d.fault, d.current = folder, nil, "Reading the folder…", -1
	d.narrow()
	go func() {
		entries, fault := readFolder(folder)
		fyne.Do(func() {
			if d.folder == folder {
				d.entries, d.fault = entries, fault
				d.narrow()
			}
		})
	}()
}

func readFolder(folder string) (entries []fileEntry, fault string) {
	found, err := os.ReadDir(folder)
	if err != nil {
		fault = err.Error()
	} else if len(found) > maxListed {
		found, fault = found[:maxListed], "Only the first "+humanize.Comma(maxListed)+" entries are listed."
	}
	for _, one := range found {
		entry := fileEntry{name: one.Name()}
		if info, err := os.Stat(filepath.Join(folder, one.Name())); err == nil {
			entry.date = info.ModTime().Format("2006-01-02 15:04")
			if entry.isFolder = info.IsDir(); !entry.isFolder {
				entry.size = humanize.Bytes(uint64(info.Size()))
			}
		}
		entries = append(entries, entry)
	}
	folders := slices.DeleteFunc(slices.Clone(entries), func(e fileEntry) bool { return !e.isFolder })
	if filepath.Dir(folder) != folder {
		folders = slices.Insert(folders, 0, fileEntry{name: "..", isFolder: true})
	}
	return append(folders, slices.DeleteFunc(entries, func(e fileEntry) bool { return e.isFolder })...), fault
}

func (d *fileDialog) narrow() {
	_, start := d.resolved()
	if d.path.Text == model.Printable(d.Initial) {
		start = ""
	}
	d.matches = slices.DeleteFunc(slices.Clone(d.entries), func(e fileEntry) bool {
		isHidden := strings.HasPrefix(e.name, ".") && e.name != ".." && !strings.HasPrefix(start, ".")
		return isHidden || !strings.HasPrefix(strings.ToLower(e.name), strings.ToLower(start))
	})
	d.hint.SetText(kit.Line(cmp.Or(d.fault, d.folder+"  ·  Tab completes, Enter chooses")))
	d.list.ScrollToTop()
	d.list.Refresh()
}

// take goes into a folder of the list, or puts a file in the entry.
func (d *fileDialog) take(line int) {
	entry := d.matches[line]
	path := filepath.Join(d.folder, entry.name)
	if d.current = line; entry.isFolder {
		path = asFolder(path)
	}
	d.fill(path)
	d.list.Refresh()
}

func asFolder(path string) string {
	return strings.TrimSuffix(path, string(filepath.Separator)) + string(filepath.Separator)
}

func (d *fileDialog) choose() {
	folder, name := d.resolved()
	if d.typed() == "" || name == "" && !d.Folders {
		d.hint.SetText("Type a file's name, or click one.")
		return
	}
	d.box.Hide()
	d.Chosen(filepath.Join(folder, name))
}

func (d *fileDialog) typedKey(key fyne.KeyName, _ fyne.KeyModifier) bool {
	const page = 10
	steps := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -page, fyne.KeyPageDown: page}
	_, name := d.resolved()
	isTypedFolder := slices.IndexFunc(d.matches, func(e fileEntry) bool { return e.isFolder && e.name == name })
	switch {
	case key == fyne.KeyEscape:
		d.box.Hide()
	case key == fyne.KeyTab && len(d.matches) > 0:
		d.take(max(d.current, 0))
	case key == fyne.KeyReturn && d.current >= 0:
		isFolder := d.matches[d.current].isFolder
		if d.take(d.current); !isFolder {
			d.choose()
		}
	case key == fyne.KeyReturn && isTypedFolder >= 0:
		d.take(isTypedFolder)
	case key == fyne.KeyReturn:
		d.choose()
	case steps[key] != 0:
		d.current = min(max(d.current+steps[key], 0), len(d.matches)-1)
		d.list.ScrollTo(d.current)
		d.list.Refresh()
	default:
		return false
	}
	return true
}

func newFileRow() fyne.CanvasObject {
	row, _ := newPickRow().(*pickRow)
	row.detail.TextStyle = fyne.TextStyle{Monospace: true}
	return row
}

func (d *fileDialog) fillRow(line widget.ListItemID, object fyne.CanvasObject) {
	row, ok := object.(*pickRow)
	if !ok || line >= len(d.matches) {
		return
	}
	entry := d.matches[line]
	row.label.Text, row.detail.Text = kit.Line(entry.name), fmt.Sprintf("%8s   %16s", entry.size, entry.date)
	if row.tick.Resource = theme.FileIcon(); entry.isFolder {
		row.tick.Resource = theme.FolderIcon()
	}
	if row.highlight.FillColor = nil; line == d.current {
		row.highlight.FillColor = kit.Palette().Selected
	}
	row.Refresh()
}
