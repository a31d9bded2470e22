package store

import (
	"fmt"
	"runtime/debug"
)

// Publish puts a snapshot in a channel of one, in place of any that is still there. It never waits.
func Publish(newest chan *Snapshot, snapshot *Snapshot) {
	select {
	case <-newest:
	default:
	}
	newest <- snapshot
}

// CatchPanic runs work that feeds a store, and hands a panic in it to crashed.
func CatchPanic(crashed func(error), work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			crashed(fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack()))
		}
	}()
	work()
}
