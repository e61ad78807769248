package captureform

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/loader/capture"
)

// where is the row that says which machine records, and how the recorder gets its privileges.
type where struct {
	content       *fyne.Container
	launcher      choice[capture.Launcher]
	host, program *widget.Entry
	sudo          *widget.Check
}

func newWhere(target capture.Target, changed func()) *where {
	w := &where{
		host: newEntry("Host, such as root@board", changed), program: newEntry("Its tracefin, if that is not in its PATH", changed),
		sudo: widget.NewCheck("Use sudo there", func(bool) { changed() }),
	}
	remote := container.NewBorder(nil, nil, nil, w.sudo, container.NewGridWithColumns(2, w.host, w.program))
	showRemote := func() { setVisible(w.launcher.value() == capture.SSH, remote) }
	w.launcher = newChoice(func() {
		showRemote()
		w.content.Refresh()
		changed()
	},
		option[capture.Launcher]{"This machine, with my own rights", ""},
		option[capture.Launcher]{"This machine, through pkexec", capture.Pkexec},
		option[capture.Launcher]{"This machine, through sudo", capture.Sudo},
		option[capture.Launcher]{"Another machine, over ssh", capture.SSH})
	w.launcher.PlaceHolder = w.launcher.Options[0] // It sets the list's width.
	label := widget.NewLabelWithStyle("Record on", fyne.TextAlignLeading, fyne.TextStyle{Bold: true})
	w.content = container.NewBorder(nil, nil, container.NewHBox(label, w.launcher.Select), nil, remote)
	w.host.Text, w.program.Text, w.sudo.Checked = target.Host, target.Program, target.RemoteSudo
	w.launcher.set(target.Launcher)
	showRemote()
	return w
}

func (w *where) read() capture.Target {
	target := capture.Target{Launcher: w.launcher.value()}
	if target.Launcher == capture.SSH {
		target.Host, target.Program, target.RemoteSudo = typed(w.host), typed(w.program), w.sudo.Checked
	}
	return target
}
