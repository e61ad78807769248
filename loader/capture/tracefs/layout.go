package tracefs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"

	"github.com/tracefin/tracefin/loader/ringbuf"
)

// Field is where a format file says that a field lies.
type Field struct{ Offset, Size int }

// FindField looks a field up in the text of a format file.
func FindField(format, name string) (Field, error) {
	pattern := regexp.MustCompile(`field:[^;]*[ *]` + regexp.QuoteMeta(name) + `(?:\[[^;]*)?;\s*offset:(\d{1,7});\s*size:(\d{1,7});`)
	match := pattern.FindStringSubmatch(format)
	if match == nil {
		return Field{}, fmt.Errorf("the format has no field %s", name)
	}
	offset, _ := strconv.Atoi(match[1])
	size, _ := strconv.Atoi(match[2])
	return Field{offset, size}, nil
}

// Layout returns that of the kernel's pages.
func (d Dir) Layout() (ringbuf.Layout, error) {
	headerPage, err := d.Read("events/header_page")
	if err != nil {
		return ringbuf.Layout{}, err
	}
	commit, commitErr := FindField(headerPage, "commit")
	data, dataErr := FindField(headerPage, "data")
	if err := errors.Join(commitErr, dataErr); err != nil {
		return ringbuf.Layout{}, fmt.Errorf("events/header_page: %w", err)
	}
	if commit.Size != 4 && commit.Size != 8 || data.Offset < commit.Offset+commit.Size || data.Offset > 64 {
		return ringbuf.Layout{}, fmt.Errorf("events/header_page: a commit of %d bytes with data at %d is no known layout", commit.Size, data.Offset)
	}
	return ringbuf.Layout{BigEndian: OwnLayout().BigEndian, LongSize: commit.Size, DataOffset: data.Offset}, nil
}

// OwnLayout is that of a kernel as wide as this program.
func OwnLayout() ringbuf.Layout {
	const long = strconv.IntSize / 8
	return ringbuf.Layout{BigEndian: binary.NativeEndian.Uint16([]byte{0, 1}) == 1, LongSize: long, DataOffset: 8 + long}
}

// PageSize returns the size of the buffer's pages, which since Linux 6.8 need not be the machine's.
func (d Dir) PageSize() (int, error) {
	text, err := d.Read("buffer_subbuf_size_kb")
	if errors.Is(err, fs.ErrNotExist) {
		return os.Getpagesize(), nil
	} else if err != nil {
		return 0, err
	}
	kb, err := strconv.ParseUint(text, 10, 16)
	if err != nil || kb == 0 {
		return 0, fmt.Errorf("buffer_subbuf_size_kb holds %q, which is not a size", text)
	}
	return int(kb) << 10, nil
}
