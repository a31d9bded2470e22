package ui

import (
	"testing"
	"time"

	"github.com/rolltop/rolltop/store"
)

func TestALinkThatFailsEndsTheStartOnlyIfNothingWasRead(t *testing.T) {
	refused := store.Link{State: store.Stale, Since: time.Unix(1, 0), Problem: "your credentials have expired"}
	partlyRead := incident(t)
	partlyRead.Listed, partlyRead.Link = false, refused
	for snapshot, ends := range map[*store.Snapshot]bool{{Link: refused}: true, partlyRead: false} {
		if command := showing(t, snapshot, 80, 24).start(); (command != nil) != ends {
			t.Errorf("with %d rollouts read, it ends: %t", len(snapshot.Verdicts), !ends)
		}
	}
}
