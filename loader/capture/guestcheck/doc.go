// Package guestcheck holds the checks of live capture that need a real kernel. They
// run the tracefin program as root in a throwaway guest, by `make check-capture`,
// and are skipped anywhere else.
package guestcheck
