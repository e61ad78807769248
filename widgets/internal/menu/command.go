package menu

import (
	"strings"
)

// Command is something that the user can ask for from a menu, a key or the palette.
type Command struct {
	// Menu is the title of the menu that it belongs in.
	Menu, Name string
	// Keys holds its keys, such as "Ctrl+F", "W" or "Shift+N". The viewer takes those
	// without Ctrl or Alt itself, and the window must bind the others.
	Keys    []string
	Checked bool
	// Divided asks for a line above it in its menu.
	Divided bool
	Run     func()
}

// Commands gathers those of one menu after another.
type Commands struct {
	All []Command
	// Menu is the title of the one that is being filled.
	Menu    string
	divided bool
}

// Add takes the keys separated by spaces.
func (l *Commands) Add(name, keys string, run func()) *Command {
	l.All = append(l.All, Command{Menu: l.Menu, Name: name, Keys: strings.Fields(keys), Divided: l.divided, Run: run})
	l.divided = false
	return &l.All[len(l.All)-1]
}

// Divide puts a line above the next command.
func (l *Commands) Divide() { l.divided = true }
