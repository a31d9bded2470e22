package live

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model"
)

func needOfSettings(name string) model.Need {
	return model.NeedObjects(model.Ref{Kind: model.ConfigMap, Namespace: "shop", Name: name})
}

func TestFirstAnswersAreEachShownAtOnce(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		const apart = 2 * shortestPause
		var needs []model.Need
		delays := map[string]time.Duration{}
		for i := range 24 {
			needs = append(needs, needOfSettings(fmt.Sprint("settings-", i)))
			delays["metadata.name="+needs[i].Name] = time.Duration(i+1) * apart
		}
		server.setFault(func(_ http.ResponseWriter, r *http.Request) bool {
			time.Sleep(delays[r.URL.Query().Get("fieldSelector")])
			return false
		})
		v := viewShop(t, server, needs...)
		v.after(apart / 2)
		for _, need := range needs {
			v.answersAfter(apart, need, model.Present)
		}
	})
}

func TestAFloodOfChangesIsGatheredAndNoneIsLost(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		const changes, seconds = 400, 2
		v := viewShop(t, server)
		for i := range changes {
			server.put(deploymentNamed(fmt.Sprint("web-", i)))
			time.Sleep(seconds * time.Second / changes)
		}
		shown := v.after(time.Second / snapshotsPerSecond).Verdicts
		if most := snapshotBurst + seconds*snapshotsPerSecond + 1; len(v.all()) > most || len(shown) != changes {
			t.Errorf("%d snapshots, of which the last has %d rollouts", len(v.all()), len(shown))
		}
	})
}
