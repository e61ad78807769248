// Package limit words the refusal of something in a trace that is too large, and
// tells such a refusal from other errors.
package limit

import (
	"errors"
	"fmt"
)

// ErrOver is in every error of [Over].
var ErrOver = errors.New("over the limit")

// Over returns an error such as "the nesting is over the limit of 600 levels".
func Over(what string, most int, unit string) error {
	return fmt.Errorf("%s is %w of %d %s", what, ErrOver, most, unit)
}
