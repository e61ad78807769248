package syscalls

import (
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream/table"
)

// abi is the numbering that a thread's calls have. A 64-bit kernel also runs 32-bit
// programs, whose numbers differ, and a raw event does not say which it is.
type abi uint8

const (
	unknownABI abi = iota
	native
	compat
	abis
)

// abiClues is what a thread's calls since its last exec tell of its ABI.
type abiClues struct {
	abi abi
	// narrow counts the calls that look like a 32-bit program's.
	narrow int
}

// learn takes a raw entry. One wide argument is proof, while an address under 4 GB can be chance.
func (c *abiClues) learn(width record.Width) {
	const enough = 3
	switch width {
	case record.Wide:
		c.abi = native
	case record.Narrow:
		if c.narrow++; c.abi == unknownABI && c.narrow >= enough {
			c.abi = compat
		}
	}
}

// call is what is known of a system call by its name.
type call struct {
	name table.TextID
	// returns is set unless it has no exit to wait for.
	returns, execs, isFutex bool
	// failures holds its label and its error's name, for each errno.
	failures map[int64][2]table.TextID
}

// catalogue names calls.
type catalogue struct {
	texts    *table.Texts
	machine  string
	names    [abis]map[int]string
	byName   map[table.TextID]*call
	byNumber [abis][maxNumber]*call
}

// maxNumber is above the numbers that most architectures use.
const maxNumber = 1024

func (c *catalogue) named(name table.TextID) *call {
	const maxNames = 1 << 14
	known := c.byName[name]
	if known == nil {
		text := c.texts.Text(name)
		known = &call{
			name: name, returns: text != "exit" && text != "exit_group" && !strings.HasSuffix(text, "sigreturn"),
			execs: strings.HasPrefix(text, "execve"), isFutex: text == "futex" || text == "futex_time64",
		}
		if len(c.byName) < maxNames {
			c.byName[name] = known
		}
	}
	return known
}

// numbered gives a call no name that it has in only one of the ABIs that it may be of.
func (c *catalogue) numbered(in abi, number int64) *call {
	if uint64(number) < maxNumber && c.byNumber[in][number] != nil {
		return c.byNumber[in][number]
	}
	name := c.names[max(in, native)][int(number)]
	if name == "" || in == unknownABI && name != c.names[compat][int(number)] {
		name = "syscall " + strconv.FormatInt(number, 10)
	}
	found := c.named(c.texts.Intern(name))
	if uint64(number) < maxNumber {
		c.byNumber[in][number] = found
	}
	return found
}

func (c *catalogue) failure(of *call, errno int64) (label, name table.TextID) {
	ids, known := of.failures[errno]
	if !known {
		text := errnoName(c.machine, errno)
		if ids = [2]table.TextID{c.texts.Intern(c.texts.Text(of.name) + " " + text), c.texts.Intern(text)}; of.failures == nil {
			of.failures = map[int64][2]table.TextID{}
		}
		of.failures[errno] = ids
	}
	return ids[0], ids[1]
}
