package outage

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// failing was deployed some time before noon, and has failed since some time after.
func failing(name string, deployed, since time.Duration, log string) *model.Verdict {
	object := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{UID: types.UID(name), CreationTimestamp: metav1.NewTime(noon.Add(-deployed))}}
	return &model.Verdict{
		Rollout: &model.Rollout{Ref: model.Ref{Kind: model.Deployment, Name: name}, Object: object},
		State:   model.Degraded, Since: noon.Add(since), Causes: []model.Cause{{Log: log}},
	}
}

func TestOnlyAWorkloadThatWasLeftAloneClearsAnother(t *testing.T) {
	const expired, day = "FATAL x509: certificate of 10.0.0.7 has expired", 24 * time.Hour
	deployed := failing("web", time.Minute, 0, expired)
	for name, c := range map[string]struct {
		other *model.Verdict
		want  string
	}{
		"the same error, together": {failing("api", day, time.Minute, "FATAL x509: certificate of 10.0.0.9 has expired"), "api"},
		"deployed together":        {failing("api", time.Minute, 0, expired), ""},
		"an hour apart":            {failing("api", day, -time.Hour, expired), ""},
		"another error":            {failing("api", day, 0, "FATAL no such table in the database"), ""},
	} {
		if got := Witnesses([]*model.Verdict{deployed, c.other})["web"].Name; got != c.want {
			t.Errorf("%s: the witness is %q", name, got)
		}
	}
	if got := Witnesses([]*model.Verdict{failing("a", day, 0, "exit status 1"), failing("b", day, 0, "exit status 1")}); len(got) > 0 {
		t.Errorf("a line that says nothing joins %v", got)
	}
}
