// Package tracefstest is a model of tracefs in memory, with one CPU, for tests that must not touch the real one.
package tracefstest

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

// RingPages is how many pages each buffer holds.
const RingPages = 8

var events = []string{"irq/softirq_entry", "sched/sched_switch", "sched/sched_wakeup"}

// Kernel is a [tracefs.FS]. Only its top buffer has the function_graph tracer, and its events' only field is pid.
type Kernel struct {
	// OnWrite is called before a write, and can refuse it.
	OnWrite func(name, text string) error
	// Busy is how many removals of an instance are still to be refused.
	Busy int

	mu    sync.Mutex
	files map[string]string
	rings map[string]*Ring
	open  int
}

// New returns a kernel that has just booted.
func New() *Kernel {
	k := &Kernel{files: map[string]string{}, rings: map[string]*Ring{}}
	k.furnish("")
	k.files["available_tracers"] += " function_graph"
	k.files["available_events"] = strings.ReplaceAll(strings.Join(events, "\n"), "/", ":")
	k.files["saved_cmdlines"] = "1 init\n"
	return k
}

func (k *Kernel) furnish(dir string) {
	layout := tracefs.OwnLayout()
	files := map[string]string{
		"tracing_on": "1", "current_tracer": "nop", "available_tracers": "nop function", "trace_clock": "local", "trace": "",
		"buffer_size_kb": "1408", "buffer_subbuf_size_kb": "4", "tracing_cpumask": "1", "set_event_pid": "", "set_ftrace_filter": "",
		"trace_options": "overwrite", "options/overwrite": "1", "events/enable": "0", "trace_pipe": "",
		"per_cpu/cpu0/stats": "", "per_cpu/cpu0/trace_pipe_raw": "", "events/ftrace/print/format": "name: print\nID: 5\n",
		"events/header_page": fmt.Sprintf("field: local_t commit; offset:8; size:%d;\nfield: char data; offset:%d; size:4080;", layout.LongSize, layout.DataOffset),
	}
	for i, name := range events {
		files["events/"+name+"/enable"], files["events/"+name+"/filter"] = "0", "none"
		files["events/"+name+"/format"] = fmt.Sprintf("name: %s\nID: %d\nformat:\n\tfield:int pid;\toffset:8;\tsize:4;\n", path.Base(name), 100+i)
	}
	for name, text := range files {
		k.files[path.Join(dir, name)] = text
	}
	k.rings[path.Join(dir, "per_cpu/cpu0")] = &Ring{capacity: RingPages}
}

// State returns every setting, and the number of open files.
func (k *Kernel) State() (settings map[string]string, open int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return maps.Clone(k.files), k.open
}

// Ring returns the buffer of a folder, which for the top buffer is "".
func (k *Kernel) Ring(dir string) *Ring {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.rings[path.Join(dir, "per_cpu/cpu0")]
}

// Remove takes a file away.
func (k *Kernel) Remove(name string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.files, name)
}

// ReadFile implements [tracefs.FS].
func (k *Kernel) ReadFile(name string) ([]byte, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	text, exists := k.files[name]
	switch {
	case name == "set_event":
		for _, e := range events {
			if k.files["events/"+e+"/enable"] == "1" {
				text += strings.Replace(e, "/", ":", 1) + "\n"
			}
		}
	case !exists:
		return nil, fs.ErrNotExist
	case path.Base(name) == "trace_clock":
		text = strings.Replace("local global mono", text, "["+text+"]", 1)
	}
	return []byte(text), nil
}

// WriteFile implements [tracefs.FS].
func (k *Kernel) WriteFile(name, text string, appending bool) error {
	text = strings.TrimSpace(text)
	if k.OnWrite != nil {
		if err := k.OnWrite(name, text); err != nil {
			return err
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	was, exists := k.files[name]
	switch isFilter := path.Base(name) == "filter"; {
	case !exists:
		return fs.ErrNotExist
	case isFilter && text == "0":
		text = "none"
	case isFilter && !strings.Contains(text, "pid"):
		k.files[name] = text + "\n^\nparse_error: Field not found"
		return syscall.EINVAL
	case appending:
		text = was + "\n" + text
	}
	k.files[name] = text
	return nil
}

// ReadDir implements [tracefs.FS].
func (k *Kernel) ReadDir(dir string) (names []string, _ error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for name := range k.files {
		if rest, inside := strings.CutPrefix(name, dir+"/"); inside {
			names = append(names, strings.Split(rest, "/")[0])
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Mkdir implements [tracefs.FS].
func (k *Kernel) Mkdir(name string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.furnish(name)
	return nil
}

// Rmdir implements [tracefs.FS].
func (k *Kernel) Rmdir(dir string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.Busy > 0 {
		k.Busy--
		return syscall.EBUSY
	}
	maps.DeleteFunc(k.files, func(name, _ string) bool { return strings.HasPrefix(name, dir+"/") })
	return nil
}

// Open implements [tracefs.FS].
func (k *Kernel) Open(name string, _ int) (tracefs.File, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	text, exists := k.files[name]
	if !exists {
		return nil, fs.ErrNotExist
	}
	k.open++
	f := &file{Reader: strings.NewReader(text), kernel: k, ring: k.rings[path.Dir(name)]}
	if f.ring != nil {
		f.Reader = f.ring
	}
	return f, nil
}

type file struct {
	io.Reader
	kernel *Kernel
	ring   *Ring
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	return strings.NewReader(f.ring.stats()).ReadAt(p, offset)
}

func (f *file) ReadPages(pages [][]byte) (total int, err error) {
	for _, page := range pages {
		n, err := f.Read(page)
		if total += n; total == 0 {
			return 0, err
		} else if n < len(page) {
			break
		}
	}
	return total, nil
}

func (f *file) Descriptor() int { return -1 }

func (f *file) Close() error {
	f.kernel.mu.Lock()
	defer f.kernel.mu.Unlock()
	f.kernel.open--
	return nil
}
