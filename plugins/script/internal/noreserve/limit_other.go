//go:build !linux

package noreserve

func lowerLimit() (restore func()) { return func() {} }
