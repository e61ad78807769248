package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracefin/tracefin/internal/regularfile"
)

// These bound the memory that a stranger's file can take. Three bytes of it can stand
// for a struct of hundreds, so its values are counted before any is decoded.
const (
	maxFileSize = 4 << 20
	maxValues   = 300_000
	maxDepth    = 100
)

var (
	errNotASession = errors.New("it is not a session of tracefin or KernelShark")
	errTooLarge    = fmt.Errorf("it is larger than the %d MB that a session may have", maxFileSize>>20)
)

// Is reports whether a file calls itself a session, ours or KernelShark's, as a trace
// in JSON does not. It says nothing of whether the rest is sound.
func Is(path string) bool {
	head, _, err := readText(path, 512)
	if err != nil || !startsWithObject(head) {
		return false
	}
	text, _, err := readText(path, maxFileSize)
	return err == nil && typeMember.Match(text) && !bytes.Contains(text, []byte(`"traceEvents"`))
}

var typeMember = regexp.MustCompile(`"type"\s*:\s*"(?:` + regexp.QuoteMeta(documentType) + `|` + regexp.QuoteMeta(sharkType) + `)"`)

func startsWithObject(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) }

// readText returns up to limit bytes of a file, as UTF-8 with no byte order mark.
func readText(path string, limit int64) (text []byte, whole bool, err error) {
	file, size, err := regularfile.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = file.Close() }()
	if text, err = io.ReadAll(io.LimitReader(file, min(size, limit))); err != nil {
		return nil, false, err
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return text, size <= limit, err
}

// readJSON returns the whole text of what looks like a session file.
func readJSON(path string) ([]byte, error) {
	text, whole, err := readText(path, maxFileSize)
	switch {
	case err != nil:
		return nil, err
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("the file is empty")
	case !startsWithObject(text):
		return nil, errNotASession
	case !whole:
		return nil, errTooLarge
	}
	return text, checkShape(text)
}

// checkShape refuses JSON that is too deep or has too many values, and lets any other fault pass.
func checkShape(text []byte) error {
	values, depth, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '{' || c == '[':
			values, depth = values+1, depth+1
		case c == '}' || c == ']':
			depth--
		case c == ',':
			values++
		}
		if depth > maxDepth {
			return fmt.Errorf("it nests deeper than the %d levels that a session may have", maxDepth)
		}
	}
	if values > maxValues {
		return fmt.Errorf("it has more than the %s values that a session may have", humanize.Comma(maxValues))
	}
	return nil
}

// decode is [json.Unmarshal] with errors for people.
func decode[T header | document | sharkSession](text []byte) (T, error) {
	var decoded T
	err := json.Unmarshal(text, &decoded)
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:max(offset-1, 0)], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", lineAt(syntax.Offset), err)
	} else if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key := misfit.Field[1+bytes.LastIndexByte([]byte(misfit.Field), '.'):]
		err = fmt.Errorf("line %d: %q cannot hold this %s", lineAt(misfit.Offset), key, shorten(misfit.Value, maxName))
	}
	return decoded, err
}

// cause strips the operation and the path, for messages that name the file already.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
