//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const screenWidth, screenHeight = 1920, 1080

// screen is a private X server whose pixels can be read without asking it.
type screen struct {
	display string
	// pixels has four bytes a pixel, and stride bytes a line.
	pixels []byte
	stride int
	order  binary.ByteOrder
}

// withScreen runs Xvfb, with its frame buffer in a folder, while use runs.
func withScreen(ctx context.Context, folder string, use func(*screen) error) (err error) {
	ready, told, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ready.Close()) }()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := command(ctx, "Xvfb", "-displayfd", "3", "-fbdir", folder, "-nolisten", "tcp",
		"-screen", "0", fmt.Sprintf("%dx%dx24", screenWidth, screenHeight))
	server.ExtraFiles = []*os.File{told}
	if err := errors.Join(server.Start(), told.Close()); err != nil {
		return err
	}
	defer func() {
		stop()
		_ = server.Wait() // It reports only that it was stopped.
	}()
	number, err := bufio.NewReader(ready).ReadString('\n')
	if err != nil {
		return fmt.Errorf("starting Xvfb: %w", err)
	}
	dump, err := mapFile(filepath.Join(folder, "Xvfb_screen0"))
	if err != nil {
		return err
	}
	return errors.Join(use(screenOf(":"+strings.TrimSpace(number), dump)), unix.Munmap(dump))
}

func mapFile(path string) (data []byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
}

// screenOf reads an X window dump: a header of words, a colour map, and the pixels.
func screenOf(display string, dump []byte) *screen {
	const headerSize, byteOrder, bytesPerLine, colors, colorSize = 0, 7, 12, 19, 12
	word := func(i int) int { return int(binary.BigEndian.Uint32(dump[4*i:])) }
	s := &screen{display, dump[word(headerSize)+word(colors)*colorSize:], word(bytesPerLine), binary.LittleEndian}
	if word(byteOrder) != 0 {
		s.order = binary.BigEndian
	}
	return s
}

// at returns a pixel as 0xRRGGBB.
func (s *screen) at(x, y int) uint32 { return s.order.Uint32(s.pixels[y*s.stride+4*x:]) & 0xffffff }
