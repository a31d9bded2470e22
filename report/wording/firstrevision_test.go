package wording

import (
	"strings"
	"testing"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
)

func TestAFailedFirstRevisionIsToldHowToGoOn(t *testing.T) {
	_, first := recordings.Final(t, "segfault-first-revision")
	if got := forwardFromFirst(first); !strings.HasSuffix(got, "deploy that again.") {
		t.Errorf("it says %q", got)
	}
	first.Strategy.Ordered = true
	if got := forwardFromFirst(first); !strings.Contains(got, "delete the failing pod") {
		t.Errorf("for an ordered StatefulSet it says %q", got)
	}
	if _, later := recordings.Final(t, "crash-bad-env"); forwardFromFirst(later) != "" {
		t.Errorf("a later revision gets %q", forwardFromFirst(later))
	}
}
