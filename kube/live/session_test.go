package live

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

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
		begin func(*standIn, *kube.Client)
		says  string
	}{
		"refused": {func(server *standIn, client *kube.Client) {
			server.refuseConnections(true)
			client.Disconnect()
		}, "connection refused"},
		"silent": {func(server *standIn, _ *kube.Client) { server.setFault(hanging("get version")) }, "no answer"},
		"logged out": {func(server *standIn, _ *kube.Client) {
			server.setFault(failing(http.StatusUnauthorized, "get version"))
		}, "credentials have expired"},
		"pods cannot be listed": {func(server *standIn, _ *kube.Client) {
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
				link := v.showsAfter(pingAfter+kube.SilenceLimit+time.Second, store.Stale, "web").Link
				if !strings.Contains(link.Problem, outage.says) || link.Since.After(began.Add(pingAfter+time.Second)) {
					t.Errorf("%+v, for an outage from %s", link, began)
				}
				server.remove(deploymentNamed("web"))
				server.put(deploymentNamed("api"))
				v.showsAfter(time.Second, store.Stale, "web")
				server.refuseConnections(false)
				server.setFault(nil)
				v.showsAfter(longestWaitForAPerson, store.Live, "api")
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
		snapshot := v.showsAfter(pollInterval, store.Live, "web")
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
		v.after(pollInterval + time.Second)
		server.setFault(nil)
		v.showsAfter(5*time.Second, store.Live, "web")
		revoke()
		v.showsAfter(10*time.Second, store.Live)
		server.setFault(nil)
		v.showsAfter(2*longestWaitForAPerson, store.Live, "web")
		for _, snapshot := range v.seen {
			if snapshot.Listed && len(snapshot.Verdicts) == 0 && !slices.Contains(snapshot.Unseen, model.Deployment) {
				t.Fatalf("at %s the Deployment looked deleted", snapshot.Now)
			}
		}
	})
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
		config.REST.BearerTokenFile = filepath.Join(t.TempDir(), "token")
		write := func(token string) {
			if err := os.WriteFile(config.REST.BearerTokenFile, []byte(token+"\n"), 0o600); err != nil {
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

func (panickingRecorder) Record(_ time.Time, change store.MaskedChange) {
	if len(change.Objects()) > 0 {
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

func TestALinkIsNeverLiveWhileItsCredentialsAreRefused(t *testing.T) {
	withStandIn(t, func(t *testing.T, server *standIn) {
		server.setFault(func(w http.ResponseWriter, r *http.Request) bool {
			if nameOf(r) == "get version" {
				time.Sleep(time.Second) // so that the lists are refused first
			}
			refuse(w, http.StatusUnauthorized)
			return true
		})
		v := viewShop(t, server)
		v.showsAfter(5*time.Second, store.Stale)
		for _, snapshot := range v.all() {
			if link := snapshot.Link; link.State == store.Live || !link.Since.IsZero() {
				t.Fatalf("%+v", link)
			}
		}
	})
}
