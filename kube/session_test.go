package kube

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// A viewer takes every snapshot of a session, as a screen would.
type viewer struct {
	t       *testing.T
	session *Session

	mu   sync.Mutex
	seen []*store.Snapshot
}

var inShop = store.Scope{Namespace: "shop"}

func view(t *testing.T, client *Client, options Options) *viewer {
	if options.Crashed == nil {
		options.Crashed = func(err error) { t.Error(err) }
	}
	v := &viewer{t: t, session: client.Watch(t.Context(), options)}
	go func() {
		for {
			select {
			case snapshot := <-v.session.Snapshots():
				v.mu.Lock()
				v.seen = append(v.seen, snapshot)
				v.mu.Unlock()
			case <-t.Context().Done():
				return
			}
		}
	}()
	return v
}

func viewShop(t *testing.T, server *standIn, needs ...model.Need) *viewer {
	return view(t, server.client(), Options{Scope: inShop, Focus: store.Focus{Needs: needs}})
}

// after lets time pass, which takes none, and returns the newest snapshot.
func (v *viewer) after(d time.Duration) *store.Snapshot {
	time.Sleep(d)
	synctest.Wait()
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.seen[len(v.seen)-1]
}

// showsAfter checks the link and the names of the rollouts.
func (v *viewer) showsAfter(d time.Duration, link store.LinkState, names ...string) *store.Snapshot {
	v.t.Helper()
	snapshot := v.after(d)
	var got []string
	for _, verdict := range snapshot.Verdicts {
		got = append(got, verdict.Name)
	}
	slices.Sort(got)
	if snapshot.Link.State != link || !slices.Equal(got, names) {
		v.t.Fatalf("after %s it shows %v on %+v, want %v on a %s link", d, got, snapshot.Link, names, link)
	}
	return snapshot
}

func (v *viewer) answersAfter(d time.Duration, need model.Need, status model.Status) model.Answer {
	v.t.Helper()
	answer := v.after(d).Answer(need.Query)
	if answer.Status != status {
		v.t.Fatalf("after %s the answer is %q (%s), want %q", d, answer.Status, answer.Error, status)
	}
	return answer
}

func (v *viewer) wasNeverStale() {
	v.t.Helper()
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, snapshot := range v.seen {
		if snapshot.Link.State == store.Stale {
			v.t.Fatalf("the link was stale: %s", snapshot.Link.Problem)
		}
	}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "shop", Name: name} }

func deploymentNamed(name string) *appsv1.Deployment {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
	return &appsv1.Deployment{ObjectMeta: named(name), Spec: appsv1.DeploymentSpec{Selector: selector}}
}

func TestASessionFollowsChangesWithoutListingAgain(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		server.put(deploymentNamed("web"))
		v := viewShop(t, server)
		if !v.showsAfter(100*time.Millisecond, store.Live, "web").Listed {
			t.Error("it is not listed")
		}
		server.put(deploymentNamed("api"))
		v.showsAfter(100*time.Millisecond, store.Live, "api", "web")
		v.after(time.Minute)
		server.endWatches()
		server.remove(deploymentNamed("web"))
		v.showsAfter(100*time.Millisecond, store.Live, "api")
		v.wasNeverStale()
		if lists := server.count("list deployments"); lists != 1 {
			t.Errorf("%d lists", lists)
		}
	})
}

func TestAnotherScopeShowsNothingOfTheLast(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		elsewhere := deploymentNamed("ledger")
		elsewhere.Namespace = "bank"
		server.put(deploymentNamed("web"), elsewhere)
		v := viewShop(t, server)
		v.showsAfter(time.Second, store.Live, "web")
		v.session.SetScope(store.Scope{Namespace: "bank"})
		server.put(deploymentNamed("api"))
		v.showsAfter(time.Second, store.Live, "ledger")
	})
}

func TestALostLinkIsStaleAndThenCatchesUp(t *testing.T) {
	for name, outage := range map[string]struct {
		begin func(*standIn, *Client)
		says  string
	}{
		"refused": {func(server *standIn, client *Client) {
			server.refuseConnections(true)
			client.dialer.CloseAll()
		}, "connection refused"},
		"silent": {func(server *standIn, _ *Client) { server.setFault(hanging("get version")) }, "no answer"},
		"logged out": {func(server *standIn, _ *Client) {
			server.setFault(failing(http.StatusUnauthorized, "get version"))
		}, "credentials have expired"},
		"pods cannot be listed": {func(server *standIn, _ *Client) {
			server.setFault(failing(http.StatusInternalServerError, "list pods", "watch pods"))
			server.endWatches()
		}, "fails"},
	} {
		t.Run(name, func(t *testing.T) {
			withStandIn(t, func(t *testing.T, server *standIn) {
				server.put(deploymentNamed("web"))
				client := server.client()
				v := view(t, client, Options{Scope: inShop})
				v.showsAfter(5*time.Second, store.Live, "web")
				began := time.Now()
				outage.begin(server, client)
				link := v.showsAfter(pingAfter+silenceLimit+time.Second, store.Stale, "web").Link
				if !strings.Contains(link.Problem, outage.says) || link.Since.After(began.Add(pingAfter+time.Second)) {
					t.Errorf("%+v, for an outage from %s", link, began)
				}
				server.remove(deploymentNamed("web"))
				server.put(deploymentNamed("api"))
				v.showsAfter(time.Second, store.Stale, "web")
				server.refuseConnections(false)
				server.setFault(nil)
				v.showsAfter(hopelessWait, store.Live, "api")
			})
		})
	}
}

func TestAWatchThatHasExpiredListsAgain(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		server.put(deploymentNamed("web"))
		v := viewShop(t, server)
		v.after(time.Minute)
		server.setFault(func(w http.ResponseWriter, r *http.Request) bool {
			expired := nameOf(r) == "watch deployments" && r.URL.Query().Get("resourceVersion") == "1"
			if expired {
				fmt.Fprint(w, `{"type":"ERROR","object":{"apiVersion":"v1","kind":"Status","code":410}}`)
			}
			return expired
		})
		server.endWatches()
		synctest.Wait()
		server.remove(deploymentNamed("web"))
		v.showsAfter(time.Second, store.Live)
		v.wasNeverStale()
	})
}

func TestAThrottledWatchGoesOnWithoutListingAgain(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		server.put(deploymentNamed("web"))
		server.setFault(failing(http.StatusTooManyRequests, "watch pods"))
		v := viewShop(t, server)
		if link := v.after(20 * time.Second).Link; link.State != store.Stale || !link.Passing {
			t.Errorf("%+v", link)
		}
		server.put(deploymentNamed("api"))
		server.setFault(nil)
		v.showsAfter(5*time.Second, store.Live, "api", "web")
		if lists, watches := server.count("list pods"), server.count("watch pods"); lists != 1 || watches > 12 {
			t.Errorf("%d lists and %d watches", lists, watches)
		}
	})
}

func TestAListThatIsCutOffComesInSmallerPages(t *testing.T) {
	const workloads, mostThatGetThrough = 300, 120
	for name, cut := range map[string]func(http.ResponseWriter){
		"half way": func(w http.ResponseWriter) {
			fmt.Fprint(w, `{"items": [`)
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		},
		"before it begins": func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"by a gateway":     func(w http.ResponseWriter) { refuse(w, http.StatusGatewayTimeout) },
	} {
		t.Run(name, func(t *testing.T) {
			withStandIn(t, func(t *testing.T, server *standIn) {
				for i := range workloads {
					server.put(deploymentNamed(fmt.Sprint("web-", i)))
				}
				server.setFault(func(w http.ResponseWriter, r *http.Request) bool {
					limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
					tooLong := nameOf(r) == "list deployments" && limit > mostThatGetThrough
					if tooLong {
						cut(w)
					}
					return tooLong
				})
				v := viewShop(t, server)
				if snapshot := v.after(time.Second); !snapshot.Listed || len(snapshot.Verdicts) != workloads {
					t.Errorf("%d rollouts on %+v", len(snapshot.Verdicts), snapshot.Link)
				}
				v.wasNeverStale()
			})
		})
	}
}

func TestAKindThatMayNotBeWatchedIsPolled(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		server.setFault(failing(http.StatusForbidden, "watch deployments"))
		v := viewShop(t, server)
		v.after(time.Second)
		server.put(deploymentNamed("web"))
		snapshot := v.showsAfter(PollInterval, store.Live, "web")
		if !slices.Equal(snapshot.Polled, []model.Kind{model.Deployment}) {
			t.Errorf("polled: %v", snapshot.Polled)
		}
		v.wasNeverStale()
	})
}

func TestRevokedRightsAreUnseenAndAPassingRefusalIsNot(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		server.put(deploymentNamed("web"))
		v := viewShop(t, server)
		revoke := func() {
			v.after(time.Minute)
			server.setFault(failing(http.StatusForbidden, "watch deployments", "list deployments"))
			server.endWatches()
		}
		revoke()
		v.after(PollInterval + time.Second)
		server.setFault(nil)
		v.showsAfter(5*time.Second, store.Live, "web")
		revoke()
		v.showsAfter(10*time.Second, store.Live)
		server.setFault(nil)
		v.showsAfter(2*hopelessWait, store.Live, "web")
		for _, snapshot := range v.seen {
			if snapshot.Listed && len(snapshot.Verdicts) == 0 && !slices.Contains(snapshot.Unseen, model.Deployment) {
				t.Fatalf("at %s the Deployment looked deleted", snapshot.Now)
			}
		}
	})
}

func applicationNeeds() []model.Need {
	apps := model.Ref{Kind: model.ApplicationKind, Namespace: "shop"}
	return []model.Need{model.NeedObjects(apps), {Query: model.Query{Source: model.IndexWatch, Ref: apps}}}
}

func TestAnOptionalKindComesAndGoes(t *testing.T) {
	for _, need := range applicationNeeds() {
		t.Run(string(need.Source), func(t *testing.T) {
			withStandIn(t, func(t *testing.T, server *standIn) {
				notServed := failing(http.StatusNotFound, "list applications", "watch applications")
				server.setFault(notServed)
				server.put(&model.Application{ObjectMeta: named("front")})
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

func TestSecretsAreListedByTheirMetadataAlone(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		server.setFault(func(_ http.ResponseWriter, r *http.Request) bool {
			if strings.HasSuffix(r.URL.Path, "/secrets") && !wantsMetadata(r) {
				t.Errorf("%s asks for %s", nameOf(r), r.Header.Get("Accept"))
			}
			return false
		})
		secret := &corev1.Secret{ObjectMeta: named("one"), Data: map[string][]byte{"key": []byte("value")}}
		secret.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "value"}
		server.put(secret)
		need := model.NeedObjects(model.Ref{Kind: model.Secret, Namespace: "shop"})
		v := viewShop(t, server, need)
		v.after(time.Second)
		secret.Name = "two"
		server.put(secret)
		objects := v.answersAfter(time.Second, need, model.Present).Objects
		if len(objects) != 2 {
			t.Fatalf("%d Secrets", len(objects))
		}
		for _, object := range objects {
			if got := object.(*corev1.Secret); got.Data != nil || len(got.Annotations) > 0 {
				t.Errorf("%+v", got)
			}
		}
	})
}

func TestARotatedTokenIsUsedAtOnce(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		config := server.config()
		config.rest.BearerTokenFile = filepath.Join(t.TempDir(), "token")
		write := func(token string) {
			if err := os.WriteFile(config.rest.BearerTokenFile, []byte(token+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		accept := func(token string) {
			server.setFault(func(w http.ResponseWriter, r *http.Request) bool {
				refused := r.Header.Get("Authorization") != "Bearer "+token
				if refused {
					refuse(w, http.StatusUnauthorized)
				}
				return refused
			})
		}
		write("first")
		accept("first")
		v := view(t, server.clientWith(config), Options{Scope: inShop})
		v.showsAfter(time.Second, store.Live)
		write("second")
		accept("second")
		v.after(10 * time.Second)
		v.wasNeverStale()
		accept("third")
		v.showsAfter(5*time.Minute, store.Stale)
		write("third")
		v.showsAfter(2*time.Second, store.Live)
	})
}

type panickingRecorder struct{}

func (panickingRecorder) Record(_ time.Time, change store.Change) {
	if change.Put != nil {
		panic("a bug")
	}
}

func (panickingRecorder) Trouble() error { return errors.New("the disk is full") }

func TestAPanicInAWatchIsHandedOver(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		crashes := make(chan error, 1)
		options := Options{Scope: inShop, Recorder: panickingRecorder{}, Crashed: func(err error) { crashes <- err }}
		v := view(t, server.client(), options)
		if warning := v.after(time.Second).Warning; warning != "the disk is full" {
			t.Errorf("warning %q", warning)
		}
		server.put(deploymentNamed("web"))
		if err := <-crashes; !strings.Contains(err.Error(), "internal error") {
			t.Error(err)
		}
	})
}
