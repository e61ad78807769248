package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tracefin/tracefin/loader/capture"
)

// Request is the first thing that a recorder is told.
type Request struct {
	// Setup is nil in a request to describe the machine.
	Setup *capture.Setup `json:"setup,omitempty"`
	// Dir and Env are for the setup's command, since pkexec and sudo drop the user's.
	// They are bytes because JSON's strings hold only UTF-8.
	Dir []byte   `json:"dir,omitempty"`
	Env [][]byte `json:"env,omitempty"`
}

// TooOld is in the failure of a recorder that does not know all that a request asks for.
const TooOld = "the recorder may be too old"

// Request starts a recorder's input.
func (e *Encoder) Request(request Request) error { return sendJSON(e, kindRequest, request) }

// Snapshot orders one.
func (e *Encoder) Snapshot() error { return e.send(kindSnapshot, nil, nil) }

// Stop orders the recorder to read what is left, and end.
func (e *Encoder) Stop() error { return e.send(kindStop, nil, nil) }

// Orders reads a recorder's input.
type Orders struct{ frames frameReader }

// ReadRequest reads the start of a recorder's input, and returns the rest of it.
func ReadRequest(r io.Reader) (request Request, rest *Orders, err error) {
	rest = &Orders{frameReader{input: bufio.NewReader(r)}}
	if err := rest.frames.greet(); err != nil {
		return request, nil, err
	}
	k, payload, err := rest.frames.next()
	if err != nil {
		return request, nil, err
	} else if k != kindRequest {
		return request, nil, errors.New("it starts with something else")
	}
	decoder := json.NewDecoder(bytes.NewReader(payload))
	// To ignore a newer receiver's wish would record something else than was asked.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return Request{}, nil, fmt.Errorf("%s: %w", TooOld, err)
	}
	return request, rest, nil
}

// AwaitSnapshot returns at the next order, and reports whether that is for a
// snapshot. Anything else, the input's end included, means stop.
func (o *Orders) AwaitSnapshot() bool {
	k, _, err := o.frames.next()
	return err == nil && k == kindSnapshot
}
