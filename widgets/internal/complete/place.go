package complete

import (
	"slices"
	"strings"

	"github.com/tracefin/tracefin/internal/filtersyntax"
)

// slot is the part of the grammar that comes next.
type slot uint8

const (
	nameSlot slot = iota
	operatorSlot
	valueSlot
	joinSlot
)

// place is what surrounds the cursor.
type place struct {
	slot slot
	// name and operator are those of the comparison so far.
	name, operator string
	// depth counts the open parentheses.
	depth int
	// from and to are the runes of the token that is being typed.
	from, to int
	// typed is that token up to the cursor, without its quote.
	typed string
	// others holds every token but that one.
	others []filtersyntax.Token
}

func locate(text string, cursor int) place {
	runes := []rune(text)
	cursor = min(max(cursor, 0), len(runes))
	tokens := filtersyntax.Scan(text)
	p := place{from: cursor, to: cursor, others: tokens}
	for i, token := range tokens {
		if token.Kind == filtersyntax.End || token.From > cursor {
			break
		}
		lacksQuote := lacksClosingQuote(token, tokens[i+1])
		if token.To < cursor || token.To == cursor && !lacksQuote && p.isFinished(token) {
			p.advance(token)
			continue
		}
		if token.From == cursor && token.Kind != filtersyntax.Word && token.Kind != filtersyntax.Quoted {
			break
		}
		p.from, p.to = token.From, token.To
		p.typed = filtersyntax.Scan(string(runes[token.From:cursor]))[0].Text
		p.others = slices.Delete(tokens, i, i+1)
		if lacksQuote {
			// What follows the cursor was there before the quote, and must stay.
			p.to = cursor
		}
		break
	}
	return p
}

// lacksClosingQuote also sees a quote that the opening quote of a later value
// has closed, as in: comm == "ba && event == "print".
func lacksClosingQuote(token, next filtersyntax.Token) bool {
	return token.Kind == filtersyntax.Unclosed ||
		token.Kind == filtersyntax.Quoted && next.Kind == filtersyntax.Word && next.From == token.To
}

// isFinished reports whether a token that ends at the cursor needs no more letters.
func (p *place) isFinished(token filtersyntax.Token) bool {
	switch token.Kind {
	case filtersyntax.Word, filtersyntax.Stray:
		return false
	case filtersyntax.Not:
		return p.slot != operatorSlot
	case filtersyntax.Operator:
		return p.slot == operatorSlot && token.Text != "="
	default:
		return true
	}
}

// advance moves past a token. It never fails: after a slip it goes on as if
// the likeliest thing had been typed.
func (p *place) advance(token filtersyntax.Token) {
	switch token.Kind {
	case filtersyntax.Open:
		p.slot, p.depth = nameSlot, p.depth+1
	case filtersyntax.Close:
		p.slot, p.depth = joinSlot, max(p.depth-1, 0)
	case filtersyntax.Operator:
		if p.slot == operatorSlot {
			p.slot, p.operator = valueSlot, token.Text
		} else if token.Text == "&" {
			p.slot = nameSlot
		}
	case filtersyntax.Stray:
		if token.Text == "|" {
			p.slot = nameSlot
		}
	case filtersyntax.Word, filtersyntax.Quoted, filtersyntax.Unclosed:
		switch {
		case p.slot == valueSlot:
			p.slot = joinSlot
		case slices.Contains([]string{"and", "or", "not"}, strings.ToLower(token.Text)):
			p.slot = nameSlot
		default:
			p.slot, p.name = operatorSlot, token.Text
		}
	default:
		p.slot = nameSlot
	}
}
