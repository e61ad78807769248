package loader

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/loader/internal/watch"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/stream"
)

func init() { folderFormats = append(folderFormats, findLeftovers) }

// leftovers is the files that trace-cmd record leaves when it is interrupted:
// OUTPUT.cpuN and OUTPUT.INSTANCE.cpuN. Any one of them stands for all.
type leftovers struct {
	// output is the path of the trace.dat that was never written.
	output string
	// file is nil until the formats are found, and stays so if another part has the same files.
	file *tracedat.File
	// notice says that the recording is damaged, and where the formats are from.
	notice error
}

var leftoverName = regexp.MustCompile(`^(.+)\.cpu(\d{1,4})$`)

func findLeftovers(_ context.Context, path string) (recording, error) {
	match := leftoverName.FindStringSubmatch(filepath.Base(path))
	if match == nil {
		return nil, nil
	}
	probe := &Trace{}
	defer func() { _ = probe.Close() }() // It was only read.
	// An idle CPU's file is empty.
	if data, err := probe.openRegular(path); err != nil || data.Size() > 0 && !tracedat.StartsWithPage(data) {
		return nil, nil
	}
	folder, output := filepath.Dir(path), match[1]
	if before, _, found := strings.Cut(output, ".dat."); found {
		output = before + ".dat"
	} else if parent := strings.TrimSuffix(output, filepath.Ext(output)); parent != output {
		if _, err := os.Stat(filepath.Join(folder, parent+".cpu"+match[2])); err == nil {
			output = parent
		}
	}
	return &leftovers{output: filepath.Join(folder, output)}, nil
}

// openRegular looks before it opens, which keeps a named pipe from blocking.
func (t *Trace) openRegular(path string) (*io.SectionReader, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(err, os.ErrInvalid)
	}
	file, w, err := watch.Open(path)
	if err != nil {
		return nil, err
	}
	t.files = append(t.files, file)
	return w.Contents(file), nil
}

// completeLeftovers waits for all the parts, since any may hold the formats.
func (t *Trace) completeLeftovers() error {
	opened := map[string]bool{}
	for _, p := range t.parts {
		if l, found := p.recording.(*leftovers); found && !opened[l.output] {
			opened[l.output] = true
			if err := l.open(t); err != nil {
				return named(p.name, err)
			}
		}
	}
	return nil
}

func (l *leftovers) open(t *Trace) error {
	donorName, donor := t.findFormats(l.output)
	if donor == nil {
		return errors.New("it is a CPU's file from an interrupted trace-cmd record, and has no event formats: " +
			"name it with a trace.dat from the same kernel, or run trace-cmd restore -c in its folder on that machine")
	}
	files, err := l.openFiles(t)
	if err != nil {
		return err
	}
	if l.file, err = donor.WithLeftovers(files); err != nil {
		return fmt.Errorf("the formats of %s do not serve: %w", donorName, err)
	}
	l.notice = fmt.Errorf("the recording was interrupted; its %d CPU files are read with the formats of %s, "+
		"which are right only if it is from the same kernel", len(files), donorName)
	return nil
}

func (l *leftovers) openFiles(t *Trace) (files []tracedat.Leftover, err error) {
	folder, output := filepath.Split(l.output)
	entries, err := os.ReadDir(filepath.Clean(folder))
	for _, entry := range entries {
		match := leftoverName.FindStringSubmatch(entry.Name())
		if match == nil || !strings.HasPrefix(match[1]+".", output+".") {
			continue
		}
		data, err := t.openRegular(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, named(entry.Name(), err)
		}
		cpu, _ := strconv.Atoi(match[2])
		instance := strings.TrimPrefix(match[1][len(output):], ".")
		files = append(files, tracedat.Leftover{Name: entry.Name(), Instance: instance, CPU: cpu, Data: data})
	}
	return files, err
}

// findFormats prefers a file that was named, and then those beside the output that
// trace-cmd would have written.
func (t *Trace) findFormats(output string) (name string, donor *tracedat.File) {
	for _, p := range t.parts {
		if file, found := p.recording.(*tracedat.File); found {
			return p.name, file
		}
	}
	folder := filepath.Dir(output)
	for _, path := range []string{output, filepath.Join(folder, "trace-partial.dat"), output + ".old", filepath.Join(folder, "trace.dat")} {
		if data, err := t.openRegular(path); err == nil {
			if file, err := tracedat.Open(data, data.Size()); err == nil && len(file.Formats) > 0 {
				return path, file
			}
		}
	}
	return "", nil
}

func (l *leftovers) Streams(ctx context.Context) ([]*stream.Stream, error) {
	if l.file == nil {
		return nil, nil
	}
	return l.file.Streams(ctx)
}

func (l *leftovers) Damage() []error {
	if l.file == nil {
		return nil
	}
	return append([]error{l.notice}, l.file.Damage()...)
}
