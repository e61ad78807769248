//go:build linux

// Command floor decompresses a trace.dat, walks its events and prints their
// number. Its running time is the floor for loading that file.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"

	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/tools/generate"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: floor TRACE.dat")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal("floor: ", err)
	}
}

func run(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	contents, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	walked, err := generate.Floor(contents)
	if err != nil {
		return err
	}
	_, err = fmt.Println(walked.Events)
	return err
}
