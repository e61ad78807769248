// Command notices prints the licences that must travel with a binary: those of Go,
// and of each module and font that a build for some system links in. Run it at
// the top of the repository.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const preface = `tracefin is built with the software and fonts below, each under its own terms.
The source of each module is at https://pkg.go.dev/MODULE, and "go version -m" on
the binary lists their versions. A build without the window holds only some of them.
`

// linked is what `go list` tells of a package.
type linked struct {
	Dir        string
	EmbedFiles []string
	Module     *struct {
		Path, Dir string
		Main      bool
	}
}

// notices holds the names of the files that have each text.
type notices map[string][]string

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)[^.]*(\.txt|\.md)?$`)

// beside gives, for the modules that keep a licence away from any package of
// theirs, its file.
var beside = map[string]string{
	"github.com/go-gl/glfw/v3.3/glfw": "glfw/LICENSE.md",
	"golang.org/x/image":              "font/gofont/ttfs/README",
}

func main() {
	log.SetFlags(0)
	found := notices{}
	if err := found.addProgram(); err != nil {
		log.Fatal("notices: ", err)
	}
	if _, err := os.Stdout.WriteString(found.String()); err != nil {
		log.Fatal("notices: ", err)
	}
}

func (n notices) addProgram() error {
	for _, system := range []string{"linux", "darwin", "windows"} {
		list := exec.Command("go", "list", "-deps", "-json=Dir,EmbedFiles,Module", ".")
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH=amd64", "CGO_ENABLED=1"), os.Stderr
		output, err := list.Output()
		if err != nil {
			return fmt.Errorf("go list: %w", err)
		}
		for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
			var p linked
			if err := decoder.Decode(&p); err != nil {
				return err
			}
			if err := n.addPackage(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// addPackage takes the licences in the folders of a package and of what it embeds,
// and in those above them.
func (n notices) addPackage(p linked) error {
	if p.Module == nil || p.Module.Main {
		return nil
	}
	files := licencesAbove(p.Dir, p.Module.Dir)
	if len(files) == 0 {
		return fmt.Errorf("%s has no licence file", p.Module.Path)
	}
	for _, file := range p.EmbedFiles {
		file = filepath.Join(p.Dir, file)
		files = append(files, licencesAbove(filepath.Dir(file), p.Module.Dir)...)
		if isFont(file) {
			files = append(files, file)
		}
	}
	if file, found := beside[p.Module.Path]; found {
		files = append(files, filepath.Join(p.Module.Dir, file))
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		text, err := readNotice(file)
		if err != nil {
			return err
		}
		n[text] = append(n[text], p.Module.Path+filepath.ToSlash(strings.TrimPrefix(file, p.Module.Dir)))
		// Go's own terms are these, and a distribution's Go may keep its copy anywhere.
		if p.Module.Path == "golang.org/x/sys" {
			n[text] = append(n[text], "The Go runtime and standard library")
		}
	}
	return nil
}

func licencesAbove(folder, top string) (files []string) {
	for ; len(folder) >= len(top); folder = filepath.Dir(folder) {
		entries, _ := os.ReadDir(folder) // go list has just read it.
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) {
				files = append(files, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return files
}

func (n notices) String() string {
	rule := strings.Repeat("=", 78)
	var sections []string
	for text, names := range n {
		slices.Sort(names)
		sections = append(sections, fmt.Sprintf("\n%s\n%s\n%[1]s\n\n%[3]s\n", rule, strings.Join(slices.Compact(names), "\n"), text))
	}
	slices.Sort(sections)
	return preface + strings.Join(sections, "")
}
