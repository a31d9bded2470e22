package write

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

const (
	// lostReplyPatience is how long rolltop tries to find out what became of a write whose reply does not tell.
	lostReplyPatience = 30 * time.Second
	// lostReplyLooks is how often it looks, a second apart, so that a write which is still on its way can land.
	lostReplyLooks = 3
	lostReplyPause = time.Second
	// stepLimit is as long as kubectl rolling-update waits for a step.
	stepLimit = 5 * time.Minute
	stepPause = 300 * time.Millisecond
	// signaturePatience is how long asking for the user's name may hold up an undo.
	signaturePatience = time.Second
)

var errUnknowable = errors.New("the cluster cannot be read; look before you try again")

// A writeMode is the API's dryRun option.
type writeMode []string

var (
	persist writeMode
	dryRun  = writeMode{metav1.DryRunAll}
)

// A writer is the plan.Cluster for one run of a plan's steps. It keeps count of what they have done.
type writer struct {
	*anyKind
	mode writeMode
	// startedHelm says that the steps go on to their end now, even if rolltop is told to stop.
	startedHelm atomic.Bool

	written   int
	lastWrite time.Time
	// generations are those of the patched objects, once they were written.
	generations map[model.Ref]int64
	// versions are their resource versions then.
	versions map[model.Ref]string
	// reading guards the next two, since objects may be read side by side.
	reading sync.Mutex
	// generationsRead are those of the objects as they were last read.
	generationsRead map[model.Ref]int64
	firstReads      map[model.Ref]*plan.Document
	// remarks are what the user should know of writes that succeeded.
	remarks []string
}

func newWriter(c *kube.Client, mode writeMode) *writer {
	return &writer{
		anyKind: &anyKind{client: c, served: map[string][]metav1.APIResource{}}, mode: mode, lastWrite: time.Now(),
		generations: map[model.Ref]int64{}, generationsRead: map[model.Ref]int64{},
		firstReads: map[model.Ref]*plan.Document{}, versions: map[model.Ref]string{},
	}
}

func (w *writer) Read(ctx context.Context, ref model.Ref) (*plan.Document, error) {
	body, err := w.client.JSON(ctx, w.client.Request(http.MethodGet, ref))
	if apierrors.IsNotFound(err) {
		return nil, plan.ErrOutdated
	} else if err != nil {
		return nil, inWords(err)
	}
	document, err := plan.ParseDocument(body)
	if err != nil {
		return nil, err
	}
	w.reading.Lock()
	defer w.reading.Unlock()
	w.generationsRead[ref] = document.Metadata.Generation
	if w.firstReads[ref] == nil {
		w.firstReads[ref] = document
	}
	return document, nil
}

func (w *writer) FirstRead(ref model.Ref) *plan.Document { return w.firstReads[ref] }

func (w *writer) Signature(ctx context.Context) (user string, now time.Time) {
	const review = `{"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}`
	var answer struct {
		Status struct{ UserInfo struct{ Username string } }
	}
	if w.persists() {
		ctx, cancel := context.WithTimeout(ctx, signaturePatience)
		defer cancel()
		request := w.client.RequestPath(http.MethodPost, "/apis/authentication.k8s.io/v1/selfsubjectreviews").MaxRetries(0).
			Param("dryRun", metav1.DryRunAll).SetHeader("Content-Type", "application/json").Body([]byte(review))
		body, _ := w.client.JSON(ctx, request) // a server before 1.28 does not tell
		_ = json.Unmarshal(body, &answer)
	}
	return answer.Status.UserInfo.Username, w.client.Now().UTC().Truncate(time.Second)
}

func (w *writer) persists() bool { return len(w.mode) == 0 }

func (w *writer) Wait(ctx context.Context) error {
	if time.Since(w.lastWrite) > stepLimit {
		return errors.New("nothing has moved for 5 minutes")
	}
	if kube.Sleep(ctx, stepPause); ctx.Err() != nil {
		return errStopped
	}
	return nil
}

// A guardedWrite is a request that changes one object. The functions take nil for an object that is gone.
type guardedWrite struct {
	ref     model.Ref
	request *rest.Request
	// holds reports whether an object would pass the request's guards, and tookEffect whether it shows the result.
	holds, tookEffect func(*plan.Document) bool
	// idempotent says that another writer's having done the same is as good as doing it.
	idempotent bool
	// bookkeeping says that it does not count as a change.
	bookkeeping bool
}

func (w *writer) Patch(ctx context.Context, patch *plan.Patch) error {
	options := metav1.PatchOptions{FieldManager: model.FieldManager, DryRun: w.mode}
	request := w.client.Request(http.MethodPatch, patch.Ref)
	if patch.Subresource != "" {
		request = request.SubResource(patch.Subresource)
	}
	return w.send(ctx, guardedWrite{
		ref: patch.Ref,
		request: request.SetHeader("Content-Type", string(types.JSONPatchType)).
			SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).Body(patch.Body()),
		holds:      func(live *plan.Document) bool { return live != nil && patch.Holds(live) },
		tookEffect: func(live *plan.Document) bool { return live != nil && patch.TookEffect(live) },
		idempotent: patch.Idempotent, bookkeeping: patch.Bookkeeping,
	})
}

func (w *writer) Delete(ctx context.Context, ref model.Ref, uid types.UID) error {
	// A deletion with a body takes all its options from there: dryRun in the URL would be ignored.
	options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(uid)), DryRun: w.mode}
	body, _ := json.Marshal(options) // API types always encode
	same := func(live *plan.Document) bool { return live != nil && live.Metadata.UID == uid }
	return w.send(ctx, guardedWrite{
		ref:        ref,
		request:    w.client.Request(http.MethodDelete, ref).SetHeader("Content-Type", "application/json").Body(body),
		holds:      same,
		tookEffect: func(live *plan.Document) bool { return !same(live) || live.Metadata.DeletionTimestamp != nil },
	})
}

func (w *writer) send(ctx context.Context, change guardedWrite) error {
	if ctx.Err() != nil {
		return errStopped
	}
	// A write that has been sent is seen to its answer, or its outcome would be unknown.
	reply, err := w.client.JSON(context.WithoutCancel(ctx), change.request)
	switch {
	case err == nil:
		result, _ := plan.ParseDocument(reply) // it is written, whatever the reply holds
		w.count(change, result)
		return nil
	case mayHaveApplied(err) && w.persists():
		return w.findOut(ctx, change, err)
	case apierrors.IsInvalid(err) || apierrors.IsConflict(err) || apierrors.IsNotFound(err):
		return w.guardOrRefusal(ctx, change, err)
	}
	return inWords(err)
}

func (w *writer) count(change guardedWrite, result *plan.Document) {
	if change.bookkeeping {
		return
	}
	w.written++
	w.lastWrite = time.Now()
	if result != nil {
		w.generations[change.ref], w.versions[change.ref] = result.Metadata.Generation, result.Metadata.ResourceVersion
	}
}

// mayHaveApplied is true of a lost reply, and of every 5xx: the server can give up on a write that etcd then commits.
func mayHaveApplied(err error) bool {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return status.Status().Code >= http.StatusInternalServerError
	}
	return !errors.Is(err, model.ErrReadOnly)
}

// guardOrRefusal looks at the object, since a webhook can refuse with the same codes as a guard.
func (w *writer) guardOrRefusal(ctx context.Context, change guardedWrite, cause error) error {
	live, err := w.lookAt(ctx, change.ref)
	switch {
	case err != nil || change.holds(live):
		return inWords(cause)
	case change.idempotent && change.tookEffect(live):
		return plan.ErrAlreadyDone
	}
	return plan.ErrOutdated
}

// lookAt returns nil for an object that is gone.
func (w *writer) lookAt(ctx context.Context, ref model.Ref) (*plan.Document, error) {
	live, err := w.Read(ctx, ref)
	if errors.Is(err, plan.ErrOutdated) {
		return nil, nil
	}
	return live, err
}

// findOut reads the object, since writing again could act twice.
func (w *writer) findOut(ctx context.Context, change guardedWrite, cause error) error {
	ctx, cancel := context.WithTimeout(ctx, lostReplyPatience)
	defer cancel()
	happened := "the reply was lost"
	if kube.IsServerReply(cause) {
		happened = fmt.Sprintf("the API server failed with %q", serverWords(cause))
	}
	for looks := 0; ctx.Err() == nil; kube.Sleep(ctx, lostReplyPause) {
		live, err := w.lookAt(ctx, change.ref)
		if err != nil {
			continue
		}
		if change.tookEffect(live) {
			w.count(change, live)
			w.remarks = append(w.remarks, happened+", but the object shows it")
			return nil
		}
		looks++
		if looks == lostReplyLooks {
			return model.Denial(happened + ", and the object does not show it; it was not tried again")
		}
	}
	return fmt.Errorf("%s and %w", happened, errUnknowable)
}
