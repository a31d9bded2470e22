package cli

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestWaitingForTheControllerEndsWhenRolltopIsInterrupted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		began := time.Now()
		time.AfterFunc(time.Second, interrupt)
		if s := awaitSnapshot(ctx, nil, nil); s != nil || time.Since(began) != time.Second {
			t.Errorf("it returned %v after %s", s, time.Since(began))
		}
	})
}
