package session

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/tracefin/tracefin/model"
)

// sharkCondition is the advanced filter on one event type, as libtraceevent
// prints it.
type sharkCondition struct {
	Event string `json:"name"`
	Text  string `json:"condition"`
}

var (
	// conditionPart matches a text with the operator before it, or else a word.
	conditionPart = regexp.MustCompile(`(==|!=|=~|!~) *"([^"]*)"|\w+`)
	// arithmetic matches what our language would take for a bare text.
	arithmetic = regexp.MustCompile(`\w *[-+*/%^]|(==|!=) *[A-Za-z_]`)
)

// translate returns the condition in our filter language, if it can be said there.
func (k sharkCondition) translate() (expression string, ok bool) {
	if k.Text == "FALSE" {
		return "cpu < 0", true
	}
	ok = !arithmetic.MatchString(conditionPart.ReplaceAllStringFunc(k.Text, blankText))
	expression = conditionPart.ReplaceAllStringFunc(k.Text, func(part string) string {
		groups := conditionPart.FindStringSubmatch(part)
		switch operator, text := groups[1], groups[2]; operator {
		case "":
			return subjectFor(part)
		case "=~", "!~":
			glob, simple := globFor(text)
			ok = ok && simple
			return strings.TrimPrefix(operator, "=") + " " + model.QuoteFilterText(glob)
		default:
			return operator + " " + model.QuoteFilterText(text)
		}
	})
	return expression, ok && isExpression(expression)
}

func blankText(part string) string {
	if strings.HasSuffix(part, `"`) {
		return `""`
	}
	return part
}

// subjectFor renames the words that mean something else in our language.
func subjectFor(word string) string {
	switch word {
	case "COMM":
		return "common_comm"
	case "CPU":
		return "cpu"
	case "cpu", "event", "stream":
		return "fields." + word
	default:
		return word
	}
}

// globFor translates a regular expression of plain text, ".", ".*" and anchors.
// libtraceevent's ignore case, and match anywhere in the text.
func globFor(pattern string) (glob string, simple bool) {
	if rest, anchored := strings.CutPrefix(pattern, "^"); anchored {
		pattern = rest
	} else {
		pattern = ".*" + pattern
	}
	if rest, anchored := strings.CutSuffix(pattern, "$"); anchored {
		pattern = rest
	} else {
		pattern += ".*"
	}
	if strings.ContainsAny(strings.ReplaceAll(pattern, ".*", ""), `\[]*+?(){}|^$`) {
		return "", false
	}
	var made strings.Builder
	for _, r := range strings.ReplaceAll(pattern, ".*", "*") {
		switch lower, upper := unicode.ToLower(r), unicode.ToUpper(r); {
		case r == '.':
			made.WriteByte('?')
		case r <= unicode.MaxASCII && lower != upper:
			made.WriteString(string([]rune{'[', lower, upper, ']'}))
		case r != '*' || !strings.HasSuffix(made.String(), "*"):
			made.WriteRune(r)
		}
	}
	return made.String(), true
}
