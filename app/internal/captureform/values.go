package captureform

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/google/shlex"

	"github.com/tracefin/tracefin/app/internal/quantity"
	"github.com/tracefin/tracefin/loader/capture"
)

// These read what is typed into a row, and write it back. Zero is written as nothing.

func parseTime(text string) (time.Duration, error) {
	length, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		return 0, errors.New("it is not a time such as 500us or 10s")
	}
	return length, nil
}

func parseCount(text string) (int, error) {
	count, err := strconv.Atoi(text)
	if err != nil {
		return 0, errors.New("it is not a whole number")
	}
	return count, nil
}

func parseList(text string) ([]int, error) { return quantity.AppendList[int](nil, text) }

func parseWords(text string) ([]string, error) {
	words, err := shlex.Split(text)
	if err != nil {
		return nil, errors.New("a quote is not closed")
	}
	return words, nil
}

func formatTime(length time.Duration) string {
	if length == 0 {
		return ""
	}
	return length.String()
}

func formatCount(count int) string {
	if count == 0 {
		return ""
	}
	return strconv.Itoa(count)
}

func formatList(numbers []int) string { return join(numbers, strconv.Itoa, ",") }

func formatWords(words []string) string { return join(words, capture.Quote, " ") }

func join[Item any](items []Item, format func(Item) string, between string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, between)
}

func parseText(text string) (string, error) { return text, nil }

func formatText(text string) string { return text }

// parseTriggers reads each word as the command line's --snapshot-on does.
func parseTriggers(text string) (events []capture.Event, err error) {
	words, err := parseWords(text)
	for _, word := range words {
		events = append(events, capture.ParseTrigger(word))
	}
	return events, err
}

func formatTriggers(events []capture.Event) string {
	var words []string
	for _, event := range events {
		words = append(words, event.Trigger())
	}
	return formatWords(words)
}
