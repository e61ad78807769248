package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/image/font/sfnt"
)

var lineEnd = regexp.MustCompile(`[ \t\r]*\n`)

// readNotice returns a licence file's text, or what a font says of its own terms.
func readNotice(file string) (string, error) {
	data, err := os.ReadFile(file)
	text := string(data)
	if err == nil && isFont(file) {
		text, err = fontNotice(data)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	return strings.Trim(lineEnd.ReplaceAllString(text+"\n", "\n"), "\n"), nil
}

func isFont(file string) bool { return filepath.Ext(file) == ".ttf" || filepath.Ext(file) == ".otf" }

func fontNotice(data []byte) (string, error) {
	font, err := sfnt.Parse(data)
	if err != nil {
		return "", err
	}
	var parts []string
	for _, id := range []sfnt.NameID{sfnt.NameIDCopyright, sfnt.NameIDLicense, sfnt.NameIDLicenseURL} {
		if part, err := font.Name(nil, id); err == nil {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return "", errors.New("the font names no copyright and no licence")
	}
	return strings.Join(parts, "\n"), nil
}
