package model

import "github.com/tracefin/tracefin/internal/escape"

// AppendPrintable appends text from a trace so that it stays on one line and
// cannot drive a terminal: control characters, marks that reorder text and
// invalid UTF-8 become escapes such as \n and \x1b.
func AppendPrintable(dst, text []byte) []byte { return escape.Line(dst, text) }

// Printable returns text as [AppendPrintable] appends it.
func Printable(text string) string { return string(AppendPrintable(nil, []byte(text))) }
