package window

import (
	"context"
	"errors"
	"reflect"
	"time"

	"fyne.io/fyne/v2"
)

var errNoWalk = errors.New("the toolkit's canvas has no WalkTrees")

// KeepAlive works round a fault of Fyne 2.7.1 until ctx ends. Call it on a goroutine of its own.
//
// Fyne forgets the canvas of any object that it was not asked about for a minute, and from then
// on the object's Refresh does nothing. It asks about all objects itself only in a window that
// has not been drawn for 50 seconds. So a window that has been in use for a minute, and then
// rests, can stop drawing altogether. This makes the same walk whether or not it was drawn.
func (w *Window) KeepAlive(ctx context.Context) {
	// The walk is exported, but the type of its argument is not.
	method := reflect.ValueOf(w.window.Canvas()).MethodByName("WalkTrees")
	if !method.IsValid() || method.Type().NumIn() != 2 {
		fyne.LogError("The window may stop drawing", errNoWalk)
		return
	}
	visit := reflect.MakeFunc(method.Type().In(1), func(arguments []reflect.Value) []reflect.Value {
		// An object that has just come back into sight may have been forgotten already.
		if node, ok := reflect.TypeAssert[interface{ Obj() fyne.CanvasObject }](arguments[0]); ok && w.app.Driver().CanvasForObject(node.Obj()) == nil {
			w.window.Canvas().Refresh(node.Obj())
		}
		return nil
	})
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			w.post(func() { method.Call([]reflect.Value{reflect.Zero(method.Type().In(0)), visit}) })
		}
	}
}
