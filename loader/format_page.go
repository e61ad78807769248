package loader

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/tracefin/tracefin/internal/readmeter"
	"github.com/tracefin/tracefin/loader/chromejson"
	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/loader/internal/unpack"
	"github.com/tracefin/tracefin/stream"
)

func init() {
	fileFormats = append(fileFormats, fileFormat{recognises: pageStart.Match, open: openPage})
}

var (
	pageStart = regexp.MustCompile(`(?i)^\x{feff}?\s*<(?:!doctype html|html)`)
	// systrace writes JSON as it is, and trace2html writes it with gzip and base64.
	pageElement = regexp.MustCompile(`^\s*<script (?:class="trace-data"|id="(viewer-data)")[^>]*>`)
)

// page is a web page of systrace's: its ftrace text, and then each of its JSON traces.
type page struct{ elements Trace }

// inPage is the key of the context in which a page's elements are opened.
type inPage struct{}

// element is where a page has some data.
type element struct {
	start, end int64
	isBase64   bool
}

func openPage(ctx context.Context, r io.ReaderAt, size int64) (recording, error) {
	if ctx.Value(inPage{}) != nil {
		return nil, notATrace("it is a web page within another")
	}
	ctx = context.WithValue(ctx, inPage{}, true)
	readmeter.Expect(ctx, size)
	file := io.NewSectionReader(r, 0, size)
	head, err := headOf(file)
	if err != nil {
		return nil, err
	}
	p := &page{Trace{depth: maxArchiveDepth, budget: &unpack.Budget{Input: file.Size}}}
	text, noText := openText(ctx, file, head, false)
	if _, isOther := errors.AsType[notATrace](noText); p.elements.keep(part{recording: text}, noText) != nil && !isOther {
		return nil, noText
	}
	elements, err := findElements(ctx, io.NewSectionReader(r, 0, size))
	for i := 0; i < len(elements) && err == nil; i++ {
		err = p.add(ctx, io.NewSectionReader(r, elements[i].start, elements[i].end-elements[i].start), elements[i].isBase64)
	}
	if len(p.elements.parts) == 0 {
		err = cmp.Or(err, noText)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func findElements(ctx context.Context, file io.Reader) (found []element, err error) {
	lines, offset, isOpen := bufio.NewReaderSize(file, 64<<10), int64(0), false
	closing, tail := []byte("</script>"), []byte(nil)
	for err == nil || errors.Is(err, bufio.ErrBufferFull) {
		var line []byte
		line, err = lines.ReadSlice('\n')
		if !isOpen && len(found) < maxTraces {
			if match := pageElement.FindSubmatchIndex(line); match != nil {
				found, isOpen = append(found, element{start: offset + int64(match[1]), isBase64: match[2] >= 0}), true
			}
		}
		offset += int64(len(line))
		if isOpen {
			// A long line comes in parts, which may cut the tag in two.
			line = bytes.TrimRight(line, "\r\n")
			tail = append(append(tail[:0], tail[max(len(tail)-len(closing), 0):]...), line[max(len(line)-len(closing), 0):]...)
			found[len(found)-1].end = offset
			if bytes.HasSuffix(tail, closing) && !errors.Is(err, bufio.ErrBufferFull) {
				isOpen, tail = false, tail[:0]
			}
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return found, err
}

// add opens an element, which ends with its closing tag, unless it is the text or no trace.
func (p *page) add(ctx context.Context, data *io.SectionReader, isBase64 bool) (err error) {
	end := make([]byte, min(data.Size(), 64))
	if _, err := data.ReadAt(end, data.Size()-int64(len(end))); err != nil && len(end) > 0 {
		return err
	}
	if tag := bytes.LastIndex(end, []byte("</script>")); tag >= 0 {
		data = io.NewSectionReader(data, 0, data.Size()-int64(len(end)-len(bytes.TrimRight(end[:tag], " \t"))))
	}
	head, err := headOf(data)
	t := &p.elements
	switch {
	case isBase64:
		err = t.addSequential(ctx, part{}, base64.NewDecoder(base64.StdEncoding, data))
	case chromejson.Recognises(head):
		err = t.add(ctx, part{}, data)
	default:
		return err
	}
	if _, isOther := errors.AsType[notATrace](err); isOther {
		return nil
	}
	if err != nil && len(t.parts) > 0 && ctx.Err() == nil && !errors.Is(err, unpack.ErrBomb) {
		t.parts[0].packingFault = fmt.Errorf("one of its traces does not open: %w", err)
		return nil
	}
	if err == nil {
		if json, isJSON := t.parts[len(t.parts)-1].recording.(*chromejson.File); isJSON && json.IsRecorderLog() {
			t.parts = t.parts[:len(t.parts)-1]
		}
	}
	return err
}

func (p *page) Streams(ctx context.Context) (all []*stream.Stream, err error) {
	taken := map[string]int{}
	for _, each := range p.elements.parts {
		streams, err := each.recording.Streams(ctx)
		if err != nil {
			return nil, err
		}
		for _, s := range streams {
			if len(s.CPUs) == 0 && len(all) > 0 {
				continue
			}
			if taken[s.Name]++; taken[s.Name] > 1 {
				s.Name = fmt.Sprintf("%s#%d", s.Name, taken[s.Name])
			}
			all = append(all, s)
		}
	}
	trackevent.Join(all)
	return all, nil
}

func (p *page) Damage() (all []error) {
	for _, each := range p.elements.parts {
		all = append(append(all, each.packingFault), each.recording.Damage()...)
	}
	return slices.DeleteFunc(all, func(err error) bool { return err == nil })
}

func (p *page) Notes() (all []string) {
	for _, each := range p.elements.parts {
		if teller, ok := each.recording.(noter); ok {
			all = append(all, teller.Notes()...)
		}
	}
	return all
}

func (p *page) Close() error { return p.elements.Close() }
