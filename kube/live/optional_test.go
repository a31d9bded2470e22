package live

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers/argocd"
	"github.com/rolltop/rolltop/store"
)

func applicationNeeds() []model.Need {
	apps := model.Ref{Kind: argocd.ApplicationKind, Namespace: "shop"}
	return []model.Need{model.NeedObjects(apps), {Query: model.Query{Source: model.IndexWatch, Ref: apps}}}
}

func TestAnOptionalKindComesAndGoes(t *testing.T) {
	for _, need := range applicationNeeds() {
		t.Run(string(need.Source), func(t *testing.T) {
			withStandIn(t, func(t *testing.T, server *standIn) {
				notServed := failing(http.StatusNotFound, "list applications", "watch applications")
				server.setFault(notServed)
				server.put(&argocd.Application{ObjectMeta: named("front")})
				v := viewShop(t, server, need)
				v.answersAfter(100*time.Millisecond, need, model.Absent)
				v.after(time.Hour)
				if lists := server.count("list applications"); lists > 31 {
					t.Errorf("%d lists in an hour", lists)
				}
				server.setFault(nil)
				answer := v.answersAfter(lookAgain, need, model.Present)
				if need.Source == model.ObjectWatch && len(answer.Objects) != 1 {
					t.Errorf("%d applications", len(answer.Objects))
				}
				server.setFault(notServed)
				server.endWatches()
				v.answersAfter(5*time.Second, need, model.Absent)
				v.wasNeverStale()
			})
		})
	}
}

func TestAForbiddenOptionalKindIsAbsentUnlessItIsServed(t *testing.T) {
	for resource, status := range map[string]model.Status{"applications": model.Forbidden, "rollouts": model.Absent} {
		withStandIn(t, func(t *testing.T, server *standIn) {
			server.setFault(func(w http.ResponseWriter, r *http.Request) bool {
				if nameOf(r) == "get v1alpha1" {
					fmt.Fprintf(w, `{"resources": [{"name": %q}]}`, resource)
					return true
				}
				return failing(http.StatusForbidden, "list applications")(w, r)
			})
			need := applicationNeeds()[0]
			v := viewShop(t, server, need)
			v.answersAfter(100*time.Millisecond, need, status)
			v.after(lookAgain - time.Second)
			v.wasNeverStale()
			if lists := server.count("list applications"); lists != 1 {
				t.Errorf("%d lists", lists)
			}
		})
	}
}

func TestTheFailureOfAWatchThatAVerdictCanDoWithoutIsOnlyAnAnswer(t *testing.T) {
	requests := []string{"list limitranges", "watch limitranges"}
	faults := map[string]fault{
		"500":    failing(http.StatusInternalServerError, requests...),
		"429":    failing(http.StatusTooManyRequests, requests...),
		"504":    failing(http.StatusGatewayTimeout, requests...),
		"silent": hanging(requests[0]),
		"not a list": func(w http.ResponseWriter, r *http.Request) bool {
			if nameOf(r) == requests[0] {
				fmt.Fprint(w, "<html>")
			}
			return nameOf(r) == requests[0]
		},
	}
	for name, fault := range faults {
		for _, source := range []model.Source{model.IndexWatch, model.ObjectWatch} {
			t.Run(name+"/"+string(source), func(t *testing.T) {
				withStandIn(t, func(t *testing.T, server *standIn) {
					need := model.NeedObjects(model.Ref{Kind: model.LimitRange, Namespace: "shop"})
					need.Source = source
					server.setFault(fault)
					v := viewShop(t, server, need)
					v.answersAfter(answerPatience+time.Second, need, model.Failed)
					server.put(deploymentNamed("web"))
					v.showsAfter(10*time.Minute, store.Live, "web")
					v.wasNeverStale()
					if lists := server.count(requests[0]); lists > 35 {
						t.Errorf("%d lists in ten minutes", lists)
					}
				})
			})
		}
	}
}
