package store_test

import (
	"testing"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/store"
)

// Nobody is looking at the rollout, and the failure may be over before anyone does.
func TestAReplayKeepsALogAsSoonAsItArrives(t *testing.T) {
	c, s := newCrowd(t), store.NewReplay("lab")
	s.Apply(store.Change{Link: &store.Link{State: store.Live}})
	for _, object := range c.workload(1, 1) {
		s.Apply(store.Change{Put: object})
	}
	before := settled(s, c.now).Verdicts[0]
	if faults := before.Faults; len(faults) != 1 || faults[0].Causes[0].Log != "" {
		t.Fatalf("before the log, it is %s, with %+v", before.State, faults)
	}

	const lastWords = "FATAL: no such table"
	pod := before.New.Pods[0]
	need := model.NeedLog(model.ExitLog, before.Namespace, pod, pod.Suspect())
	log := model.Answer{Status: model.Present, Version: need.Version, Lines: mask.RawLines(lastWords)}
	s.Apply(store.Change{Query: &need.Query, Answer: &log})
	after := s.Snapshot(c.now.Add(50 * time.Millisecond)).Verdicts[0]
	if got := after.Faults[0].Causes[0].Log; got != lastWords {
		t.Errorf("the fault quotes %q", got)
	}
}
