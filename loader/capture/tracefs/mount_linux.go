package tracefs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

var errNotMounted = errors.New("tracefs is not mounted: as root, run `mount -t tracefs tracefs /sys/kernel/tracing`. " +
	"If that fails, the kernel was built without CONFIG_FTRACE, or this container hides it")

// Find returns the top folder of the tracefs that is mounted somewhere under root, which is / but in tests.
func Find(root string) (Dir, error) {
	places := []string{"sys/kernel/tracing", "sys/kernel/debug/tracing"}
	mounts, _ := os.ReadFile(filepath.Join(root, "proc/mounts"))
	for line := range strings.Lines(string(mounts)) {
		switch fields := strings.Fields(line); {
		case len(fields) < 3:
		case fields[2] == "tracefs":
			places = append(places, fields[1])
		case fields[2] == "debugfs":
			places = append(places, filepath.Join(fields[1], "tracing"))
		}
	}
	failure := errNotMounted
	for _, place := range places {
		place = filepath.Join(root, place)
		_, err := os.Stat(filepath.Join(place, "tracing_on"))
		if err == nil {
			return Top(mount(place)), nil
		}
		if errors.Is(err, fs.ErrPermission) && !errors.Is(failure, fs.ErrPermission) {
			failure = err
		}
	}
	return Dir{}, failure
}

// mount is a real tracefs, by its path.
type mount string

func (m mount) join(name string) string { return filepath.Join(string(m), name) }

func (m mount) ReadFile(name string) ([]byte, error) {
	f, err := m.open(name, unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	// Some files give what one read has room for, and then no more.
	text := make([]byte, 0, 4096)
	for {
		n, err := f.Read(text[len(text):cap(text)])
		if errors.Is(err, io.EOF) {
			return text, nil
		} else if err != nil {
			return nil, err
		}
		if text = text[:len(text)+n]; len(text) == cap(text) {
			text = append(text, 0)[:len(text)]
		}
	}
}

func (m mount) WriteFile(name, text string, appending bool) error {
	flag := unix.O_WRONLY | unix.O_TRUNC
	if appending {
		flag = unix.O_WRONLY | unix.O_APPEND
	}
	f, err := m.open(name, flag)
	if err != nil {
		return err
	}
	// A list takes one word a write.
	for rest := []byte(text); len(rest) > 0 && err == nil; {
		var n int
		if n, err = f.retry("write", func() (int, error) { return unix.Write(f.fd, rest) }); n == 0 && err == nil {
			err = &fs.PathError{Op: "write", Path: f.path, Err: io.ErrShortWrite}
		}
		rest = rest[n:]
	}
	return errors.Join(err, f.Close())
}

func (m mount) ReadDir(name string) ([]string, error) {
	entries, err := os.ReadDir(m.join(name))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

func (m mount) Mkdir(name string) error { return os.Mkdir(m.join(name), 0o750) }

func (m mount) Rmdir(name string) error {
	if err := unix.Rmdir(m.join(name)); err != nil {
		return &fs.PathError{Op: "remove", Path: m.join(name), Err: err}
	}
	return nil
}

func (m mount) Open(name string, flag int) (File, error) {
	f, err := m.open(name, flag|unix.O_NONBLOCK)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (m mount) open(name string, flag int) (f *file, err error) {
	f = &file{path: m.join(name)}
	f.fd, err = f.retry("open", func() (int, error) { return unix.Open(f.path, flag|unix.O_CLOEXEC, 0) })
	return f, err
}

// file is a bare descriptor. An os.File would join Go's poller, which turns a read that finds nothing into a wait.
type file struct {
	fd      int
	path    string
	vectors []unix.Iovec
}

func (f *file) Descriptor() int { return f.fd }

func (f *file) Read(p []byte) (int, error) {
	return endIfEmpty(f.retry("read", func() (int, error) { return unix.Read(f.fd, p) }))
}

// ReadPages takes one system call. A plain read gives one page, however much room it has.
func (f *file) ReadPages(pages [][]byte) (int, error) {
	// unix.Readv would make a new list each time, and the collector would run during a recording.
	f.vectors = f.vectors[:0]
	for i, page := range pages {
		f.vectors = append(f.vectors, unix.Iovec{Base: &page[0]})
		f.vectors[i].SetLen(len(page))
	}
	return endIfEmpty(f.retry("read", func() (int, error) {
		n, _, errno := unix.Syscall(unix.SYS_READV, uintptr(f.fd), uintptr(unsafe.Pointer(&f.vectors[0])), uintptr(len(pages)))
		if errno != 0 {
			return 0, errno
		}
		return int(n), nil
	}))
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.retry("read", func() (int, error) { return unix.Pread(f.fd, p, offset) })
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (f *file) Close() error { return unix.Close(f.fd) }

func (f *file) retry(op string, call func() (int, error)) (int, error) {
	for {
		n, err := call()
		if err == nil {
			return n, nil
		}
		if !errors.Is(err, unix.EINTR) {
			return 0, &fs.PathError{Op: op, Path: f.path, Err: err}
		}
	}
}

// endIfEmpty takes in ENODEV, which is what a CPU gives that has never been online.
func endIfEmpty(n int, err error) (int, error) {
	if n == 0 && (err == nil || errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.ENODEV)) {
		return 0, io.EOF
	}
	return n, err
}
