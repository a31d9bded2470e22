package kube

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

func needOfSettings(name string) model.Need {
	return model.NeedObjects(model.Ref{Kind: model.ConfigMap, Namespace: "shop", Name: name})
}

func TestADispensableWatchOpensLateAndMissesNothing(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		need := needOfSettings("settings")
		v := viewShop(t, server, need)
		v.answersAfter(firstLook/2, need, model.Present)
		essential, dispensable := server.count("watch deployments"), server.count("watch configmaps")
		if essential != 1 || dispensable != 0 {
			t.Errorf("%d watches of Deployments and %d of ConfigMaps are open", essential, dispensable)
		}
		server.put(&corev1.ConfigMap{ObjectMeta: named("settings")})
		if answer := v.answersAfter(firstLook, need, model.Present); len(answer.Objects) != 1 {
			t.Errorf("%d ConfigMaps", len(answer.Objects))
		}
		if lists := server.count("list configmaps"); lists != 1 {
			t.Errorf("%d lists", lists)
		}
	})
}

func TestFirstAnswersAreNotGatheredAsAStorm(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		const apart = 2 * calmGap
		var needs []model.Need
		delays := map[string]time.Duration{}
		for i := range 2 * stormAfter {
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
