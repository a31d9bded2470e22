//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// The first release has a variable that the bad one drops, and so does the fix.
func (s space) shipsABadRelease(d deployer, kind string) (target string) {
	s.t.Helper()
	target = strings.ToLower(kind) + "/web"
	s.ships(d, justWeb(part{Kind: kind, Extras: []string{"LEGACY"}})).exits(0)
	s.rolledOut(target)
	s.ships(d, justWeb(part{Kind: kind, Release: "bad", Extras: []string{"FAST"}})).exits(0)
	s.fails(target)
	return target
}

func (s space) shipsTheFix(d deployer, kind string) {
	s.t.Helper()
	fix := justWeb(part{Kind: kind, Release: "fixed"})
	s.ships(d, fix).exits(0)
	s.isExactly(strings.ToLower(kind)+"/web", fix)
}

func TestTheNextDeployIsAsIfThereHadBeenNoUndo(t *testing.T) {
	for name, d := range deployers {
		for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				t.Parallel()
				if kind != "Deployment" {
					full(t)
				}
				s := newSpace(t)
				web := s.shipsABadRelease(d, kind)
				undo := s.rolltopBeside(d, "undo", web, "--yes", "--delete-blocking-pod", "--wait", quickly).exits(0).says("COMPLETE")
				if d.isHelm() {
					undo.says("(helm rollback shop 1|rolltop undo release/shop) -n " + s.name)
				}
				if strings.Contains(undo.stdout, "opensesame") {
					t.Error("a Secret of the release was shown")
				}
				s.shipsTheFix(d, kind)
			})
		}
	}
}

func TestADeployAfterOtherActionsWorksAndKeepsOthersFields(t *testing.T) {
	t.Parallel()
	s, d := newSpace(t), deployers["helm4"]
	const web = "deployment/web"
	s.ships(d, justWeb(part{})).exits(0)
	s.kubectl("set", "resources", web, "--requests=cpu=1m")
	s.rolledOut(web)
	s.kubectl("patch", web, "-p", `{"spec": {"template": {"spec": {"containers": [
		{"name": "app", "image": "`+missingImage+`", "resources": {"requests": {"cpu": "2m"}}}]}}}}`)
	s.fails(web)
	for _, action := range []string{"undo", "pause", "resume", "restart"} {
		s.rolltop(action, web, "--yes", "--wait", quickly).exits(0)
	}
	s.ships(d, justWeb(part{Release: "fixed", Image: "registry.test/app:v2"})).exits(0)
	s.awaits(web, ".spec.template.spec.containers[0].resources.requests.cpu", "1m")
}

func TestAnUndoThatWasCutOffIsNoticedAndFinished(t *testing.T) {
	for _, again := range []string{"undo", "finish", "key"} {
		t.Run(again, func(t *testing.T) {
			t.Parallel()
			s, r, d := newSpace(t), newRelay(t), deployers["helm4"]
			web := s.shipsABadRelease(d, "Deployment")
			var writes atomic.Int32
			r.set(func(w http.ResponseWriter, request *http.Request) bool {
				return persists(request) && writes.Add(1) > 1 && refuse(w, http.StatusForbidden, "Forbidden")
			})
			s.rolltop("undo", web, "--yes", "--kubeconfig", r.kubeconfig).exits(4).says("stopped part way.*rolltop finish")
			s.rolltop("status", web, "--wait", quickly).exits(0).says("half done", "rolltop finish deployment/web")
			generation := s.get(web, ".metadata.generation")
			if again == "key" {
				u := s.opens(web).sees("half done").presses("u").sees("Finish the undo of").confirms("finish")
				u.sees("finish the undo: done").quits()
			} else {
				s.rolltop(again, web, "--yes").exits(0).says("handed back to helm", "finish the undo: applied")
			}
			s.rolltop("finish", web, "--yes").exits(0).says("nothing to do")
			s.awaits(web, ".metadata.generation", generation)
			s.shipsTheFix(d, "Deployment")
		})
	}
}

// The Deployment's controller numbers the restored revision just after an undo, which is when rolltop tries Helm's rollback.
func TestHelmIsToldOfAnUndoThoughAControllerWritesMeanwhile(t *testing.T) {
	t.Parallel()
	s, r, d := newSpace(t), newRelay(t), deployers["helm3"]
	web := s.shipsABadRelease(d, "Deployment")
	var undone, annotated atomic.Bool
	r.set(func(_ http.ResponseWriter, request *http.Request) bool {
		switch {
		case request.Method != http.MethodPatch || !strings.HasSuffix(request.URL.Path, "/deployments/web"):
		case persists(request):
			undone.Store(true)
		case undone.Load() && !annotated.Swap(true):
			s.kubectl("annotate", web, "checked=yes")
		}
		return false
	})
	s.rolltopBeside(d, "undo", web, "--yes", "--kubeconfig", r.kubeconfig).exits(0).says("rolltop then runs: helm rollback")
	s.helmHas("1=superseded 2=superseded 3=deployed")
	s.awaits(web, ".metadata.annotations.checked", "yes")
}

func TestTheHelmRevisionThatMatchesIsNamedOrSaidToBeUnreadable(t *testing.T) {
	t.Parallel()
	s, d := newSpace(t), deployers["helm3"]
	web := s.shipsABadRelease(d, "Deployment")
	s.ships(d, justWeb(part{Release: "bad-too"})).exits(0)
	s.fails(web)
	s.rolltopBeside(d, "undo", web, "--dry-run").exits(0).says("rolltop then runs: helm rollback shop 1 -n")

	// Helm is not run unasked where that would undo more, or where there is none.
	const warning = "would leave behind env LEGACY. To prevent that, take the whole release back: rolltop undo release/shop .*--to-revision=1"
	s.rolltopBeside(deployers["client-side"], "undo", web, "--dry-run").exits(0).says(warning)
	s.kubectl("scale", web, "--replicas=2")
	s.rolltopBeside(d, "undo", web, "--dry-run").exits(0).says(warning)

	s.rolltop("undo", web, "--dry-run", s.grants("--clusterrole=view", "list")).
		says(`could not be read \(you may not list Secrets\)`)
}

var seed = flag.Uint64("seed", 1, "the seed of TestRandomReleasesAndUndos")

func TestRandomReleasesAndUndos(t *testing.T) {
	const web, moves = "deployment/web", 14
	for name, d := range deployers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			full(t)
			s, random := newSpace(t), rand.New(rand.NewPCG(*seed, uint64(name[0])<<8|uint64(name[4])))
			release := func(name string) chartValues {
				extras := []string{"ONE", "TWO", "THREE"}[random.IntN(2):][:random.IntN(3)]
				return justWeb(part{Release: name, Extras: extras})
			}
			var good string
			ship := func(values chartValues) {
				t.Log("deploy", values)
				s.ships(d, values).exits(0)
				s.isExactly(web, values)
				if name := values.Workloads["web"].Release; strings.HasPrefix(name, "bad") {
					s.fails(web)
				} else {
					good = name
					s.rolledOut(web)
				}
			}
			undo := func(flags ...string) {
				t.Log("undo", flags)
				r := s.rolltopBeside(d, append([]string{"undo", web, "--yes"}, flags...)...).exits(0)
				if got := s.release(web); got != good {
					t.Fatalf("it is on %s, and the last good release is %s:\n%s", got, good, r.stdout)
				}
			}
			ship(release("first"))
			var bad []chartValues
			// An undo is wanted after a bad release, and is a retry after an undo.
			for move, undoable := 0, false; move < moves; move++ {
				switch choice := random.IntN(10); {
				case undoable && choice < 3:
					undo("--wait", quickly)
				case undoable && choice < 5:
					undo()
					undo()
				case choice < 7 && len(bad) > 0 && random.IntN(2) == 0:
					ship(bad[random.IntN(len(bad))])
					undoable = true
				case choice < 8:
					bad = append(bad, release(fmt.Sprint("bad-", move)))
					ship(bad[len(bad)-1])
					undoable = true
				default:
					ship(release(fmt.Sprint("good-", move)))
					undoable = false
				}
			}
			ship(release("last"))
		})
	}
}
