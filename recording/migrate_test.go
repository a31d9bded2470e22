package recording_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary/argo"
	"github.com/rolltop/rolltop/recording"
)

// finalAnswer plays lines of version 1, and returns what is known of a query at the end.
func finalAnswer(t *testing.T, query model.Query, lines string) model.Answer {
	played, err := recording.Read(bytes.NewReader(packed([]byte(header + lines))))
	if err != nil {
		t.Fatal(err)
	}
	return played.Final.Answer(query)
}

func TestACustomKindThatWasNeverListedIsAbsent(t *testing.T) {
	listed := func(kind model.Kind) string {
		return fmt.Sprintf(`{"t":1,"subject":{"source":"table","kind":%q},"answer":{"status":"present"}}`+"\n", kind)
	}
	deployments, rollouts := listed(model.Deployment), listed(argo.RolloutKind)
	query := model.Query{Source: model.IndexWatch, Ref: model.Ref{Kind: argo.RolloutKind}}
	for lines, want := range map[string]model.Status{
		deployments: model.Absent, deployments + rollouts: model.Present, rollouts + deployments: model.Present,
	} {
		if got := finalAnswer(t, query, lines).Status; got != want {
			t.Errorf("got %q, want %q, after:\n%s", got, want, lines)
		}
	}
}

func TestACountingLogWithNoTimeIsDatedByWhenItsLinesWereFirstRead(t *testing.T) {
	read := func(second int, content string) string {
		return fmt.Sprintf(`{"t":%d000,"subject":{"source":"recent-log"},"answer":{"status":"present",%s}}`+"\n", second, content)
	}
	const toTwo, toThree = `"lines":["step 1 of 8","step 2 of 8"]`, `"lines":["step 2 of 8","step 3 of 8"]`
	for lines, want := range map[string]time.Time{
		read(10, toTwo) + read(20, toThree):                    time.Unix(20, 0),
		read(10, toTwo) + read(20, toTwo):                      time.Unix(10, 0),
		read(10, toTwo+`,"lastLogged":"1970-01-01T00:00:07Z"`): time.Unix(7, 0),
		read(10, `"lines":["loading prices","loading stock"]`): {},
	} {
		if got := finalAnswer(t, model.Query{Source: model.RecentLog}, lines).LastLogged; !got.Equal(want) {
			t.Errorf("got %s, want %s, after:\n%s", got, want, lines)
		}
	}
}
