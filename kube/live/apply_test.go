package live

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/store"
)

// A faultyWire serves one recorded workload, and answers each write with a fault.
type faultyWire struct {
	fault func(*faultyWire, http.ResponseWriter)

	mu           sync.Mutex
	name, object string
	writes       int
	log          []model.Outcome
	crash        error
}

func (f *faultyWire) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch {
	case request.Method != http.MethodGet:
		f.writes++
		f.fault(f, w)
	case path.Base(request.URL.Path) == f.name:
		fmt.Fprint(w, f.object)
	default:
		failWith(w, http.StatusNotFound, "not found")
	}
}

func (f *faultyWire) edit(from, to string) { f.object = strings.Replace(f.object, from, to, 1) }

func (f *faultyWire) commitPause() { f.edit(`"spec":{`, `"spec":{"paused":true,`) }

func failWith(w http.ResponseWriter, code int, message string) {
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(metav1.Status{
		TypeMeta: metav1.TypeMeta{Kind: "Status", APIVersion: "v1"},
		Status:   metav1.StatusFailure, Code: int32(code), Message: message,
	})
}

// planned returns a plan for a recording's workload, and a session that reaches it through the wire.
func (f *faultyWire) planned(
	t *testing.T, recording string, action model.Action, readOnly bool,
) (*Session, *plan.Plan) {
	t.Helper()
	snapshot, v := recordings.Final(t, recording)
	p, err := plan.For(plan.Request{Action: action}, v, snapshot.Now)
	if err != nil {
		t.Fatal(err)
	}
	object, _ := json.Marshal(v.Object)
	f.name, f.object = v.Name, string(object)
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	client, err := kube.NewClient(&kube.Config{REST: &rest.Config{Host: server.URL}}, "test", readOnly)
	if err != nil {
		t.Fatal(err)
	}
	return &Session{client: client, store: store.New("test"), options: Options{
		Crashed: func(err error) { f.crash = err },
		Journal: func(record model.ActionRecord) error {
			f.mu.Lock()
			defer f.mu.Unlock()
			if record.Outcome == model.Started && f.writes > 0 {
				t.Error("the intent was logged after the write")
			}
			f.log = append(f.log, record.Outcome)
			return nil
		},
	}}, p
}

func TestAWriteIsSentOnceAndReportedAsItTurnedOut(t *testing.T) {
	const (
		timedOut = "etcdserver: request timed out"
		denied   = `admission webhook "tags.test" denied the request: `
		rbac     = `deployments.apps "web" is forbidden: User "a:b" cannot patch resource "deployments"`
	)
	commit := (*faultyWire).commitPause
	overtake := func(f *faultyWire) { f.edit(`"image":"`, `"image":"another/`) }
	scale := func(f *faultyWire) { f.edit(`"replicas":`, `"replicas":1`) }
	nothing := func(*faultyWire) {}
	for name, c := range map[string]struct {
		meanwhile func(*faultyWire)
		// code is zero for a connection that is cut.
		code          int
		message, want string
	}{
		"reply lost":    {commit, 0, "", "applied (the reply was lost, but the object shows it)"},
		"request lost":  {nothing, 0, "", "refused (the reply was lost, and the object does not show it"},
		"500, applied":  {commit, 500, timedOut, `applied (the API server failed with "` + timedOut + `", but`},
		"504, applied":  {commit, 504, "Timeout", "applied"},
		"500, dropped":  {nothing, 500, timedOut, `refused (the API server failed with "` + timedOut + `", and`},
		"403 of RBAC":   {nothing, 403, rbac, `refused (you lack the permission: you cannot patch resource`},
		"403 of policy": {nothing, 403, denied + "tag cannot be latest", "refuses it: " + denied + "tag cannot be"},
		"403, a secret": {nothing, 403, denied + "you cannot use password=opensesame", "refuses it: " + denied},
		"409 of a race": {overtake, 409, "modified", "outdated (nothing was written"},
		"409 of policy": {nothing, 409, denied + "frozen", "refused (the API server refuses it: " + denied},
		"422 of guard":  {overtake, 422, "rejected", "outdated (nothing was written"},
		"422 of policy": {scale, 422, denied + "frozen", "refused (the API server refuses it: " + denied},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wire := &faultyWire{fault: func(f *faultyWire, w http.ResponseWriter) {
				c.meanwhile(f)
				if c.code == 0 {
					panic(http.ErrAbortHandler)
				}
				failWith(w, c.code, c.message)
			}}
			session, p := wire.planned(t, "healthy", model.Pause, false)
			record := session.Apply(t.Context(), p, nil)
			if got := record.String(); !strings.Contains(got, c.want) || strings.Contains(got, "opensesame") {
				t.Errorf("got %s\nwant %s", got, c.want)
			}
			wire.mu.Lock()
			defer wire.mu.Unlock()
			if wire.writes != 1 || fmt.Sprint(wire.log) != fmt.Sprint([]model.Outcome{model.Started, record.Outcome}) {
				t.Errorf("%d writes, logged as %s", wire.writes, wire.log)
			}
		})
	}
}

func TestAWriteThatIsInterruptedIsUncertain(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	wire := &faultyWire{fault: func(*faultyWire, http.ResponseWriter) {
		interrupt()
		panic(http.ErrAbortHandler)
	}}
	session, p := wire.planned(t, "healthy", model.Pause, false)
	if record := session.Apply(ctx, p, nil); record.Outcome != model.Uncertain {
		t.Error(record)
	}
}

func TestAPanicInAStepEndsTheSessionAndIsLogged(t *testing.T) {
	wire := &faultyWire{}
	session, p := wire.planned(t, "rc-rolling-update-abandoned", model.Undo, false)
	p.Steps[0] = func(context.Context, plan.Cluster) error { panic("a bug") }
	session.Apply(t.Context(), p, nil)
	if !strings.Contains(fmt.Sprint(wire.crash), "a bug") || fmt.Sprint(wire.log) != "[started uncertain]" {
		t.Errorf("it crashed with %v, and logged %s", wire.crash, wire.log)
	}
}

func TestAReadOnlyDryRunOfADeletionSaysThatItWasNotTried(t *testing.T) {
	wire := &faultyWire{}
	session, p := wire.planned(t, "sts-undo-trap", model.DeletePod, true)
	if check := session.Checks(p)[0].Ask(t.Context()); !strings.Contains(check.Text, "read-only") || wire.writes > 0 {
		t.Errorf("%v, after %d writes", check, wire.writes)
	}
}
