package testtext

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Stream makes a stream from lines of "TIME CPU PID [SYSTEM:]EVENT TEXT", or of
// "TIME CPU 0 lost". The text's words of the form NAME=VALUE are the fields, and
// the first line of each type must have them all. A value is a number if it is
// decimal, an array if it is such as {1,2}, and else text.
// One named buf runs to the end of the line.
func Stream(t testing.TB, lines ...string) *stream.Stream {
	t.Helper()
	s := &stream.Stream{Name: "top", Tasks: stream.NewTasks(nil)}
	types, cpus := map[string]stream.TypeIndex{}, map[int]rows{}
	for _, line := range lines {
		words := strings.SplitN(line+" ", " ", 5)
		r := row{time: model.Time(Int(t, words[0])), pid: model.PID(Int(t, words[2])), text: strings.TrimSpace(words[4]), lost: words[3] == Lost}
		if _, known := types[words[3]]; !known && !r.lost {
			types[words[3]], s.Types = stream.TypeIndex(len(s.Types)), append(s.Types, typeOf(words[3], r.text))
		}
		r.eventType = types[words[3]]
		cpu := int(Int(t, words[1]))
		cpus[cpu] = append(cpus[cpu], r)
	}
	for _, cpu := range slices.Sorted(maps.Keys(cpus)) {
		s.CPUs = append(s.CPUs, stream.CPU{Number: cpu, Source: cpus[cpu]})
	}
	return s
}

func typeOf(fullName, text string) *model.EventType {
	var names fields
	for word := range strings.FieldsSeq(text) {
		if name, _, found := strings.Cut(word, "="); found {
			names = append(names, model.Field{Name: name})
		}
	}
	if system, name, found := strings.Cut(fullName, ":"); found {
		return &model.EventType{System: system, Name: name, Decoder: names}
	}
	return &model.EventType{Name: fullName, Decoder: names}
}

type row struct {
	time      model.Time
	pid       model.PID
	eventType stream.TypeIndex
	text      string
	lost      bool
}

const blockRows = 1000

type rows []row

func (r rows) Blocks() int { return (len(r) + blockRows - 1) / blockRows }

func (r rows) Decode(block int, into *stream.Block) error {
	for _, one := range r[block*blockRows : min(len(r), (block+1)*blockRows)] {
		if one.lost {
			into.AddLoss(one.time, 0)
			continue
		}
		into.Add(one.time, one.eventType, one.pid, len(into.Data), len(one.text))
		into.Data = append(into.Data, one.text...)
	}
	return nil
}

type fields []model.Field

func (f fields) Fields() []model.Field { return f }

func (f fields) Value(payload []byte, field int) model.Value {
	_, value, found := bytes.Cut(append([]byte(" "), payload...), []byte(" "+f[field].Name+"="))
	if !found {
		return model.Value{}
	}
	if f[field].Name != "buf" {
		value, _, _ = bytes.Cut(value, []byte(" "))
	}
	if list, isArray := bytes.CutPrefix(bytes.TrimSuffix(value, []byte("}")), []byte("{")); isArray {
		var data []byte
		for item := range bytes.SplitSeq(list, []byte(",")) {
			n, _ := strconv.ParseUint(string(item), 10, 64)
			data = binary.LittleEndian.AppendUint64(data, n)
		}
		return model.ArrayValue(data, model.Element{Kind: model.KindUint, Size: 8})
	}
	if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
		return model.IntValue(n)
	}
	return model.TextValue(value)
}

func (fields) AppendText(dst, payload []byte) []byte { return append(dst, payload...) }
func (fields) AppendFlags(dst, _ []byte) []byte      { return dst }

// AppendStack reads a text such as "=> name" as a stack of one frame.
func (fields) AppendStack(dst []model.Frame, e *model.Event) []model.Frame {
	if name, isStack := bytes.CutPrefix(e.Payload, []byte("=> ")); isStack {
		dst = append(dst, model.Frame{Function: string(name)})
	}
	return dst
}
