package ui

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/store"
)

func logOf(snapshot *store.Snapshot, query model.Query, from, to int) *store.Snapshot {
	answer := model.Answer{Status: model.Present}
	for i := from; i <= to; i++ {
		words := fmt.Sprintf("request %d. %s", i, strings.Repeat("and so on ", 12))
		logged := new(mask.Log).Mask(mask.RawLines(words), nil)[0]
		answer.Lines = append(answer.Lines, logged)
		answer.SideLines = append(answer.SideLines, model.SideLine{Pod: "web-abcde", Text: logged, Failure: i%100 == 0})
	}
	next := *snapshot
	next.Answers = map[model.Query]model.Answer{query: answer}
	return &next
}

func (s session) lastNeed() model.Query { return s.feed.focus.Needs[len(s.feed.focus.Needs)-1].Query }

func TestALogIsFollowedUnlessTheUserHasScrolledUp(t *testing.T) {
	snapshot := incident(t)
	for _, key := range []string{"l", "L"} {
		s := showing(t, snapshot, 80, 24).press(key)
		log := s.lastNeed()
		s.receives(logOf(snapshot, log, 1, 100)).shows("request 100.")
		s.receives(logOf(snapshot, log, 51, 150)).shows("request 150.").lacks("paused")
		s.press("g").receives(logOf(snapshot, log, 101, 200)).shows("request 51.", "paused")
		s.press("G").shows("request 200.").lacks("paused")
	}
}

func TestASidesLogShowsOnlyErrorsOnAKeyAndTurnsToTheOtherSide(t *testing.T) {
	snapshot := incident(t)
	v, s := snapshot.Verdicts[0], showing(t, snapshot, 80, 24).press("L")
	s.receives(logOf(snapshot, s.lastNeed(), 1, 250)).shows("Logs of the new side revision 2, 5 pods", "request 250.")
	s.press("E").shows("errors only", "request 100.", "request 200.").lacks("request 250.")
	s.press("tab").shows("Logs of the old side revision 1, 8 pods").lacks("request")
	if s.lastNeed() != model.NeedSideLog(v.Rollout, v.Old[0]).Query {
		t.Errorf("it reads %v", s.lastNeed())
	}
}

func TestErrorsOfReadyPodsPointToTheComparison(t *testing.T) {
	snapshot, _ := recordings.Final(t, "canary-logs-errors")
	s := showing(t, snapshot, 80, 24).shows("o old against new")
	s.press("o").shows("─ Old against new", "errors a minute", "Only in new")
}

func BenchmarkAFollowedLog(b *testing.B) {
	snapshot := incident(b)
	for name, key := range map[string]string{"container": "l", "side": "L"} {
		b.Run(name, func(b *testing.B) {
			s := showing(b, snapshot, 120, 40).press(key)
			log := s.lastNeed()
			batches := []*store.Snapshot{logOf(snapshot, log, 1, 2000), logOf(snapshot, log, 21, 2020)}
			for i := 0; b.Loop(); i++ {
				s.receives(batches[i%2]).View()
			}
		})
	}
}
