package recording

import (
	"errors"
	"io"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

const (
	// partEvery is how long a replay waits for its first part. Most recordings have been read whole by then.
	partEvery = 250 * time.Millisecond
	// seekWork is how much playing a seek may have to do after its checkpoint.
	seekWork = 40 * time.Millisecond
	// workPerCopy spaces checkpoints out where a store is large, so that they take a small share of time and memory.
	workPerCopy = 4
)

var endOfTime = time.UnixMilli(1 << 60)

// A survey plays a recording once, to check it and to find where its verdicts change.
type survey struct {
	recording Recording
	content   contentWriter
	reader    *reader
	told      map[model.Ref]Transition

	// onPart is nil unless the recording is to be played, and so needs checkpoints.
	onPart                 func(*Recording)
	partDue, checkpointDue time.Time
}

func newSurvey(context string, onPart func(*Recording)) *survey {
	return &survey{
		recording: Recording{Context: context}, told: map[model.Ref]Transition{}, onPart: onPart,
		partDue: time.Now().Add(partEvery), checkpointDue: time.Now().Add(seekWork),
	}
}

func (s *survey) run(lines io.Reader) error {
	t := &s.recording
	s.reader = newReader(startOf(t.Context), io.TeeReader(lines, &s.content))
	s.reader.onSnapshot = s.note
	s.reader.onAction = func(e entry) {
		if t.firstAction == nil {
			t.firstAction = &e
		}
	}
	if err := s.reader.advanceTo(endOfTime); err != nil {
		return damaged(err)
	}
	if s.reader.now.IsZero() {
		return errors.New("it ends before anything was seen of the cluster.\nRecord again")
	}
	s.considerCheckpoint()
	s.reader.store.Focus(store.Focus{Everything: true})
	t.End, t.content = s.reader.now, s.content.content
	t.Final = s.reader.store.Snapshot(t.End)
	s.noteTransitions(t.Final)
	t.Start = model.Earliest(t.Start, t.End)
	t.Final.Playback = &store.Playback{Position: t.End.Sub(t.Start), Length: t.End.Sub(t.Start)}
	return nil
}

func (s *survey) note(snapshot *store.Snapshot) {
	if s.recording.Start.IsZero() && snapshot.Final() {
		s.recording.Start = snapshot.Now
		s.considerCheckpoint()
	}
	if s.noteTransitions(snapshot) {
		s.considerCheckpoint()
	}
	if s.onPart != nil && !s.recording.Start.IsZero() && time.Now().After(s.partDue) {
		part := s.recording
		part.End, part.content = snapshot.Now, s.content.content
		s.onPart(&part)
		s.partDue = time.Now().Add(partEvery)
	}
}

func (s *survey) noteTransitions(snapshot *store.Snapshot) (found bool) {
	for _, v := range snapshot.Verdicts {
		transition := Transition{Rollout: v.Ref, State: v.State}
		if len(v.Causes) > 0 && v.State != model.Progressing {
			transition.Cause = v.Causes[0].ID
		}
		if !v.Provisional && s.told[v.Ref] != transition {
			s.told[v.Ref] = transition
			transition.Time = snapshot.Now
			s.recording.Transitions = append(s.recording.Transitions, transition)
			found = true
		}
	}
	return found
}

// considerCheckpoint is called wherever a seek can land: at the start, at each transition and at the end.
func (s *survey) considerCheckpoint() {
	began := time.Now()
	if s.onPart == nil || began.Before(s.checkpointDue) {
		return
	}
	s.recording.checkpoints = append(s.recording.checkpoints, s.reader.clone())
	s.checkpointDue = time.Now().Add(max(seekWork, workPerCopy*time.Since(began)))
}
