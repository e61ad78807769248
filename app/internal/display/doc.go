// Package display finds out whether a window can be shown, before the toolkit
// tries: that one panics without a display, and ends well without OpenGL.
package display
