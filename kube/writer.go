package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

const (
	// lostReplyPatience is how long rolltop tries to find out what became of a write whose reply does not tell.
	lostReplyPatience = 30 * time.Second
	// lostReplyLooks is how often it looks, a second apart, so that a write which is still on its way can land.
	lostReplyLooks = 3
	// stepLimit is as long as kubectl rolling-update waits for a step.
	stepLimit = 5 * time.Minute
	stepPause = 300 * time.Millisecond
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
	client *Client
	mode   writeMode

	written   int
	lastWrite time.Time
	// generations are those of the patched objects, once they were written.
	generations map[model.Ref]int64
	// remarks are what the user should know of writes that succeeded.
	remarks []string
}

func (c *Client) newWriter(mode writeMode) *writer {
	return &writer{client: c, mode: mode, lastWrite: time.Now(), generations: map[model.Ref]int64{}}
}

func (w *writer) Read(ctx context.Context, ref model.Ref) (*plan.Document, error) {
	body, err := w.client.json(ctx, w.client.request(http.MethodGet, ref))
	if apierrors.IsNotFound(err) {
		return nil, plan.ErrOutdated
	} else if err != nil {
		return nil, inWords(err)
	}
	return plan.ParseDocument(body)
}

func (w *writer) Wait(ctx context.Context) error {
	if time.Since(w.lastWrite) > stepLimit {
		return errors.New("nothing has moved for 5 minutes")
	}
	sleep(ctx, stepPause)
	return context.Cause(ctx)
}

// A write is a request that changes one object. The functions take nil for an object that is gone.
type write struct {
	ref     model.Ref
	request *rest.Request
	// holds reports whether an object would pass the request's guards, and tookEffect whether it shows the result.
	holds, tookEffect func(*plan.Document) bool
}

func (w *writer) Patch(ctx context.Context, patch *plan.Patch) error {
	options := metav1.PatchOptions{FieldManager: model.FieldManager, DryRun: w.mode}
	return w.send(ctx, write{
		ref: patch.Ref,
		request: w.client.request(http.MethodPatch, patch.Ref).SetHeader("Content-Type", string(types.JSONPatchType)).
			SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).Body(patch.Body()),
		holds:      func(live *plan.Document) bool { return live != nil && patch.Holds(live) },
		tookEffect: func(live *plan.Document) bool { return live != nil && patch.TookEffect(live) },
	})
}

func (w *writer) Delete(ctx context.Context, ref model.Ref, uid types.UID) error {
	// A deletion with a body takes all its options from there: dryRun in the URL would be ignored.
	options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(uid)), DryRun: w.mode}
	body, _ := json.Marshal(options) // API types always encode
	same := func(live *plan.Document) bool { return live != nil && live.Metadata.UID == uid }
	return w.send(ctx, write{
		ref:        ref,
		request:    w.client.request(http.MethodDelete, ref).SetHeader("Content-Type", "application/json").Body(body),
		holds:      same,
		tookEffect: func(live *plan.Document) bool { return !same(live) || live.Metadata.DeletionTimestamp != nil },
	})
}

func (w *writer) send(ctx context.Context, change write) error {
	reply, err := w.client.json(ctx, change.request)
	switch {
	case err == nil:
		result, _ := plan.ParseDocument(reply) // it is written, whatever the reply holds
		w.count(change.ref, result)
		return nil
	case mayHaveApplied(err) && len(w.mode) == 0:
		return w.findOut(ctx, change, err)
	case w.guardTripped(ctx, change, err):
		return plan.ErrOutdated
	}
	return inWords(err)
}

func (w *writer) count(ref model.Ref, result *plan.Document) {
	w.written++
	w.lastWrite = time.Now()
	if result != nil {
		w.generations[ref] = result.Metadata.Generation
	}
}

// mayHaveApplied is true of a lost reply, and of every 5xx: the server can give up on a write that etcd then commits.
func mayHaveApplied(err error) bool {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return status.Status().Code >= http.StatusInternalServerError
	}
	return !errors.Is(err, errReadOnly)
}

// guardTripped looks at the object, since a webhook can refuse with the same codes as a guard.
func (w *writer) guardTripped(ctx context.Context, change write, err error) bool {
	if !apierrors.IsInvalid(err) && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
		return false
	}
	live, err := w.lookAt(ctx, change.ref)
	return err == nil && !change.holds(live)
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
func (w *writer) findOut(ctx context.Context, change write, cause error) error {
	ctx, cancel := context.WithTimeout(ctx, lostReplyPatience)
	defer cancel()
	happened := "the reply was lost"
	if isServerReply(cause) {
		happened = fmt.Sprintf("the API server failed with %q", serverWords(cause))
	}
	for looks := 0; ctx.Err() == nil; sleep(ctx, redialWait) {
		live, err := w.lookAt(ctx, change.ref)
		if err != nil {
			continue
		}
		if change.tookEffect(live) {
			w.count(change.ref, live)
			w.remarks = append(w.remarks, happened+", but the object shows it")
			return nil
		}
		looks++
		if looks == lostReplyLooks {
			return refusal(happened + ", and the object does not show it; it was not tried again")
		}
	}
	return fmt.Errorf("%s and %w", happened, errUnknowable)
}
