package store_test

import (
	"slices"
	"testing"
	"time"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/store"
)

func TestAnExitLogNeverStandsForALaterRun(t *testing.T) {
	query := model.Query{Source: model.ExitLog, UID: "pod", Container: "app"}
	for _, c := range []struct {
		version string
		status  model.Status
		want    []string
	}{
		{"first", model.Absent, []string{"out of disk"}},
		{"first", model.Failed, []string{"out of disk"}},
		{"second", model.Absent, nil},
		{"second", model.Failed, nil},
	} {
		s := watching()
		read := model.Answer{Status: model.Present, Version: "first", Lines: mask.RawLines("out of disk")}
		s.Apply(store.Change{Query: &query, Answer: &read})
		s.Apply(store.Change{Query: &query, Answer: &model.Answer{Status: c.status, Version: c.version, Error: "gone"}})
		if got := s.Answer(query); !slices.Equal(got.Log(), c.want) ||
			(got.Status == model.Present) != (c.want != nil) {
			t.Errorf("after the %s run's log is %s: %+v", c.version, c.status, got)
		}
	}
}

func TestASideLogKeepsItsErrorsThroughAFloodAndAnOutage(t *testing.T) {
	s, query, now := watching(), model.Query{Source: model.SideLog}, time.Unix(0, 0)
	for round := range 20 {
		answer := model.Answer{Status: model.Present, Continues: round > 0}
		for i := range 500 {
			now = now.Add(time.Millisecond)
			answer.SideLines = append(answer.SideLines, model.SideLine{Time: now, Failure: i == 0})
		}
		s.Apply(store.Change{Query: &query, Answer: &answer})
	}
	s.Apply(store.Change{Query: &query, Answer: &model.Answer{Status: model.Failed, Continues: true}})
	answer := s.Answer(query)
	failures := slices.DeleteFunc(slices.Clone(answer.SideLines),
		func(line model.SideLine) bool { return !line.Failure })
	if answer.Status != model.Failed || len(answer.SideLines) > model.MaxLogLines || len(failures) != 20 {
		t.Errorf("%s, with %d lines and %d failures", answer.Status, len(answer.SideLines), len(failures))
	}
}

func TestARecordingWantsTheLogsOfPodsThatCrashOrDoNotTurnReady(t *testing.T) {
	for name, source := range map[string]model.Source{"crash-bad-env": model.ExitLog, "readiness-wrong-port": model.RecentLog, "healthy": ""} {
		snapshot, _ := recordings.Final(t, name)
		s := watching()
		v := snapshot.Verdicts[0]
		s.Apply(store.Change{Put: v.Object})
		for _, revision := range v.Revisions() {
			s.Apply(store.Change{Put: revision.Object})
		}
		for _, pod := range v.Pods() {
			if pod.Full != nil {
				s.Apply(store.Change{Put: pod.Full})
			}
		}
		settled(s, snapshot.Now.Add(time.Hour))
		wants := map[model.Query]model.Need{}
		s.WantEvidence(wants)
		var got model.Source
		for query := range wants {
			got = query.Source
		}
		if got != source {
			t.Errorf("of %s it wants %v", name, wants)
		}
	}
}
