package store_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

func TestServicesAreFiledOnceTheirListHasEndedAndAgainWhenTheyChange(t *testing.T) {
	_, recorded := recordings.Final(t, "healthy")
	s := store.New("lab")
	s.Apply(store.Change{Link: &store.Link{State: store.Live}})
	s.Apply(store.Change{Put: recorded.Object})
	put := func(name string) {
		meta := metav1.ObjectMeta{Namespace: recorded.Namespace, Name: name, UID: types.UID(name)}
		s.Apply(store.Change{Put: &corev1.Service{ObjectMeta: meta}})
	}
	answerAllBut := func(arriving model.Kind) {
		for range 3 { // tables are wanted in stages
			for query := range s.Wants() {
				if query.Kind != arriving {
					s.Apply(store.Change{Query: &query, Answer: &model.Answer{Status: model.Present}})
				}
			}
		}
	}
	sees := func(services int, provisional bool) {
		t.Helper()
		v := s.Snapshot(time.Now()).Find(recorded.Ref)
		if got := len(v.Neighbours.Services); got != services || provisional && !v.Provisional {
			t.Errorf("it has %d Services, want %d, and provisional is %t", got, services, v.Provisional)
		}
	}
	put("front")
	answerAllBut(model.ServiceKind)
	sees(0, true)
	answerAllBut("")
	sees(1, false)
	put("back")
	sees(2, false)
	s.Apply(store.Change{Delete: "front"})
	sees(1, false)
}
