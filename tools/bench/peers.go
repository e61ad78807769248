//go:build linux

package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

//go:embed baseline/kernelshark.c
var engineSource string

// engineResult is what baseline/kernelshark.c prints.
type engineResult struct {
	Events, Hits int64
	Load, Search time.Duration
	Peak         byteCount
}

func (b *bench) compileEngine(ctx context.Context) (program string, err error) {
	const headers = "/usr/include/kernelshark"
	if err := needProgram("cc"); err != nil {
		return "", err
	}
	if _, err := os.Stat(headers); err != nil {
		return "", fmt.Errorf("%w: needs libkshark-dev, libtracecmd-dev and libjson-c-dev", errSkipped)
	}
	program = filepath.Join(b.tools, "kernelshark")
	return program, writeAtomically(program, func(draft string) error {
		cmd := command(ctx, "cc", "-O2", "-I"+headers, "-I/usr/include/json-c", "-x", "c", "-", "-lkshark", "-o", draft)
		cmd.Stdin = strings.NewReader(engineSource)
		_, err := capture(cmd)
		return err
	})
}

// kernelShark has KernelShark's engine load an input, and search it if given a text.
func (b *bench) kernelShark(ctx context.Context, in input, text ...string) (result engineResult, err error) {
	program, err := b.compileEngine(ctx)
	if err != nil {
		return result, err
	}
	path, err := b.warm(ctx, in)
	if err != nil {
		return result, err
	}
	o, err := b.median(func() (outcome, error) { return execute(ctx, program, append([]string{path}, text...)...) })
	if err != nil {
		return result, err
	}
	// Its libraries may print lines of their own first.
	if err := json.Unmarshal(o.output[max(bytes.LastIndexByte(o.output, '{'), 0):], &result); err != nil {
		return result, fmt.Errorf("the KernelShark baseline: %w", err)
	}
	return result, nil
}

func (b *bench) traceCmdReport(ctx context.Context, in input) (outcome, error) {
	if err := needProgram("trace-cmd"); err != nil {
		return outcome{}, err
	}
	path, err := b.warm(ctx, in)
	if err != nil {
		return outcome{}, err
	}
	return b.median(func() (outcome, error) { return timeCommand(command(ctx, "trace-cmd", "report", "-i", path)) })
}

// floor times the least work that loading takes. Its output is the number of events.
func (b *bench) floor(ctx context.Context, in input) (outcome, error) {
	path, err := b.warm(ctx, in)
	if err != nil {
		return outcome{}, err
	}
	return b.median(func() (outcome, error) { return b.walk(ctx, path) })
}

func (b *bench) walk(ctx context.Context, path string) (outcome, error) {
	return execute(ctx, filepath.Join(b.tools, "floor"), path)
}
