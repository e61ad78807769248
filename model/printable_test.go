package model_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
)

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 漢 \ufffd": "plain é 漢 \ufffd",
		"a\nb\tc\r":        `a\nb\tc\x0d`,
		"\x1b[2J\x7f\x00":  `\x1b[2J\x7f\x00`,
		"\xff\xe6\xbc":     `\xff\xe6\xbc`,
		"\u009b":           `\xc2\x9b`,
		"\u202e\u2028":     `\xe2\x80\xae\xe2\x80\xa8`,
	} {
		assert.Equal(t, want, model.Printable(text))
	}
}
