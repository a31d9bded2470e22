package cli

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rolltop/rolltop/model"
)

func TestWaitingForTheControllerEndsWhenRolltopIsInterrupted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		began := time.Now()
		time.AfterFunc(time.Second, interrupt)
		if s := awaitController(ctx, nil, model.ActionRecord{}); s != nil || time.Since(began) != time.Second {
			t.Errorf("it returned %v after %s", s, time.Since(began))
		}
	})
}
