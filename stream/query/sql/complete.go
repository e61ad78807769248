package sql

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/stream/query"
)

// Completion is a word that can come next.
type Completion struct {
	Word, About string
}

// Functions lists those that a trace's questions most often need.
func Functions() []Completion {
	return []Completion{
		{"count(", "the number of rows"}, {"sum(", "the total"}, {"avg(", "the mean"}, {"min(", "the least"}, {"max(", "the greatest"},
		{"median(", "percentile(x, 50)"}, {"percentile(", "percentile(x, 99) is the least x that 99 % do not exceed"},
		{"overlap(", "overlap(a.ts, a.dur, b.ts, b.dur) is the time that two intervals share"},
		{"lag(", "a value of the row before, in a window"}, {"lead(", "a value of the row after, in a window"},
		{"row_number(", "the position in a window"}, {"coalesce(", "the first value that is not null"},
		{"round(", "round(x, decimals)"}, {"printf(", "printf('%x', address)"},
	}
}

var (
	keywords = strings.Split("SELECT,FROM,WHERE,GROUP BY,HAVING,ORDER BY,LIMIT,JOIN,LEFT JOIN,ON,USING,AS,AND,OR,NOT,IN,IS NULL,BETWEEN,"+
		"LIKE,GLOB,DISTINCT,DESC,WITH,OVER,PARTITION BY,CASE,WHEN,THEN,ELSE,END,UNION ALL", ",")
	typedWord = regexp.MustCompile(`(?:(\w+)\.)?(\w*)$`)
)

// Complete returns the words that can stand for the bytes of the text from start up to a caret.
func (q Query) Complete(caret int) (start int, words []Completion) {
	typed := typedWord.FindStringSubmatch(q.Text[:caret])
	start = caret - len(typed[2])
	named, before := q.tablesNamed(caret - len(typed[0]))
	switch {
	case strings.HasPrefix(before, "'") && (len(before) == 1 || !strings.HasSuffix(before, "'")):
	case typed[1] != "":
		words = columnWords(named[strings.ToLower(typed[1])])
	case strings.EqualFold(before, "FROM") || strings.EqualFold(before, "JOIN"):
		for _, t := range q.Catalog.Tables() {
			words = append(words, Completion{t.Name, t.About})
		}
	default:
		for _, t := range q.Catalog.Declared() {
			if named[strings.ToLower(t.Name)] == t {
				words = append(words, columnWords(t)...)
			}
		}
		words = append(words, Functions()...)
		for _, keyword := range keywords {
			words = append(words, Completion{Word: keyword})
		}
	}
	seen := map[string]bool{}
	return start, slices.DeleteFunc(words, func(c Completion) (drop bool) {
		drop = seen[c.Word] || !strings.HasPrefix(strings.ToLower(c.Word), strings.ToLower(typed[2]))
		seen[c.Word] = true
		return drop
	})
}

// tablesNamed returns the query's tables by their names and aliases, in lower case,
// and the last token before a place.
func (q Query) tablesNamed(place int) (named map[string]*query.Table, before string) {
	var (
		last     *query.Table
		previous string
	)
	named = map[string]*query.Table{}
	for _, at := range token.FindAllStringIndex(q.Text, -1) {
		word := strings.ToLower(q.Text[at[0]:at[1]])
		if at[0] < place {
			before = q.Text[at[0]:min(at[1], place)]
		}
		switch {
		case previous == "from" || previous == "join" || previous == ",":
			last, _ = q.Catalog.Table(word)
			named[word] = last
		case last != nil && word != "as":
			named[word], last = last, nil
		}
		previous = word
	}
	return named, before
}

func columnWords(t *query.Table) (words []Completion) {
	if t == nil {
		return nil
	}
	for _, c := range t.Columns() {
		words = append(words, Completion{c.Name, c.About})
	}
	if hasEnd(t) {
		words = append(words, Completion{endName, "ts + dur"})
	}
	return words
}

// Names reports whether the text has a word, so that it may read a table of that name. It needs no catalog.
func (q Query) Names(word string) bool {
	return regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(word) + `\b`).MatchString(q.Text)
}
