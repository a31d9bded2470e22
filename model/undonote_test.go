package model

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTheNotesAreBoundedAndSurviveNonsense(t *testing.T) {
	object := &metav1.ObjectMeta{Annotations: map[string]string{UndosAnnotation: "{not JSON"}}
	for i := range 25 {
		object.Annotations[UndosAnnotation] = WithUndoNote(object, UndoNote{To: fmt.Sprint(i)})
	}
	if notes := UndoNotesOf(object); len(notes) != keptUndoNotes || notes[len(notes)-1].To != "24" {
		t.Errorf("%+v", notes)
	}
	note := UndoNote{By: strings.Repeat("x", 1000), Reason: "password=opensesame " + strings.Repeat("y ", 1000)}
	if account := note.Account(time.Time{}); len(account) > 400 || strings.Contains(account, "opensesame") {
		t.Error(account)
	}
}

func TestTheAnnotationOfTheFirstReleaseIsKeptWholeBesideANewNote(t *testing.T) {
	stored, err := os.ReadFile("testdata/undos-version-1.json")
	if err != nil {
		t.Fatal(err)
	}
	old := strings.TrimSpace(string(stored))
	object := &metav1.ObjectMeta{Annotations: map[string]string{UndosAnnotation: old}}
	if notes := UndoNotesOf(object); len(notes) != 1 || notes[0].Fault != "crashes: exit 3" || !notes[0].Unready {
		t.Errorf("it is read as %+v", notes)
	}
	if rewritten := WithUndoNote(object, UndoNote{To: "next"}); !strings.HasPrefix(rewritten, strings.TrimSuffix(old, "]")+",") {
		t.Errorf("it is written back as %s", rewritten)
	}
}

func TestWhenAnUndoCountsAgainstARevision(t *testing.T) {
	undone := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	left := UndoNote{Time: undone, From: "bad", To: "good", Becomes: 4, PassedOver: []string{"worse"}}
	for name, c := range map[string]struct {
		notes    []UndoNote
		revision Revision
		// next is how long after the undo the present revision was deployed.
		next time.Duration
		want bool
	}{
		"it was left":                  {[]UndoNote{left}, Revision{Ref: Ref{Name: "bad"}, Number: 3}, 999 * time.Hour, true},
		"it was passed over":           {[]UndoNote{left}, Revision{Ref: Ref{Name: "worse"}, Number: 2}, 0, true},
		"it was gone back to":          {[]UndoNote{left}, Revision{Ref: Ref{Name: "good"}, Number: 4}, 0, false},
		"it came back for an hour":     {[]UndoNote{left}, Revision{Ref: Ref{Name: "bad"}, Number: 5}, time.Hour, true},
		"it came back, and stayed":     {[]UndoNote{left}, Revision{Ref: Ref{Name: "bad"}, Number: 5}, 48 * time.Hour, false},
		"it was chosen again":          {[]UndoNote{left, {From: "good", To: "bad", Redo: true}}, Revision{Ref: Ref{Name: "bad"}}, 0, false},
		"it was left only for the bad": {[]UndoNote{left, {From: "good", To: "bad", Redo: true}}, Revision{Ref: Ref{Name: "good"}}, 0, false},
	} {
		present := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(undone.Add(c.next))}}
		r := &Rollout{Undos: c.notes, New: &Revision{Object: present}}
		if got := r.Rejection(&c.revision) != nil; got != c.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}
