package kube

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/store"
)

// lostReplyPatience is how long rolltop tries to find out what became of a write whose reply never came.
const lostReplyPatience = 30 * time.Second

// Apply carries out a confirmed plan, once, and puts it on record.
func (s *Session) Apply(ctx context.Context, p *plan.Plan, checks []model.Check) model.ActionRecord {
	s.acting.RLock()
	defer s.acting.RUnlock()
	record := p.Record(checks)
	record.Time = s.client.transport.now()
	s.client.write(ctx, p, &record)
	if p.Walk != nil && record.Outcome == model.Applied {
		if err := s.client.walk(ctx, p); err != nil {
			record.Outcome, record.Detail = model.Uncertain, "stopped part way: "+err.Error()+"; undo again to go on"
		}
	}
	var logErr error
	if s.options.Journal != nil {
		logErr = s.options.Journal(record)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unlogged = logErr
	s.apply(store.Change{Action: &record})
	s.wake()
	return record
}

func (c *Client) write(ctx context.Context, p *plan.Plan, record *model.ActionRecord) {
	request, err := c.prepare(ctx, p, persist)
	if err != nil {
		record.Outcome, record.Detail = model.Refused, "nothing was written: "+c.reason(err)
		if errors.Is(err, plan.ErrOutdated) {
			record.Outcome = model.Outdated
		}
		return
	}
	var reply plan.Document
	body, err := c.json(ctx, request)
	switch {
	case err == nil:
		record.Outcome = model.Applied
		if json.Unmarshal(body, &reply) == nil && p.Pod == nil {
			record.Generation = reply.Metadata.Generation
		}
	case mayHaveApplied(err):
		c.findOut(ctx, p, record)
	case c.guardTripped(ctx, p, err):
		record.Outcome, record.Detail = model.Outdated, "nothing was written: "+plan.ErrOutdated.Error()
	default:
		record.Outcome, record.Detail = model.Refused, c.reason(err)
	}
}

func (c *Client) reason(err error) string {
	switch {
	case errors.Is(err, plan.ErrOutdated):
		return err.Error()
	case errors.Is(err, errReadOnly):
		return errReadOnly.Error()
	case isServerReply(err):
		return refusal(err)
	}
	return "the cluster cannot be reached"
}

func mayHaveApplied(err error) bool {
	return !isServerReply(err) && !errors.Is(err, errReadOnly) ||
		apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err) || apierrors.IsUnexpectedServerError(err) && !apierrors.IsInvalid(err)
}

// guardTripped tells a failed test in the patch from a validation error: both are a 422, and the first names no field.
func (c *Client) guardTripped(ctx context.Context, p *plan.Plan, err error) bool {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) {
		if details := status.Status().Details; details == nil || len(details.Causes) == 0 {
			return true
		}
		_, err = c.prepare(ctx, p, dryRun)
	}
	return errors.Is(err, plan.ErrOutdated) || apierrors.IsConflict(err) || apierrors.IsNotFound(err)
}

func (c *Client) document(ctx context.Context, ref model.Ref) (*plan.Document, error) {
	body, err := c.json(ctx, c.request(http.MethodGet, ref))
	if apierrors.IsNotFound(err) {
		return nil, plan.ErrOutdated
	} else if err != nil {
		return nil, err
	}
	var document plan.Document
	return &document, json.Unmarshal(body, &document)
}

// A writeMode is the API's dryRun option.
type writeMode []string

var (
	persist writeMode
	dryRun  = writeMode{metav1.DryRunAll}
)

func (c *Client) patch(ref model.Ref, patch []byte, mode writeMode) *rest.Request {
	options := metav1.PatchOptions{FieldManager: model.FieldManager, DryRun: mode}
	return c.request(http.MethodPatch, ref).SetHeader("Content-Type", string(types.JSONPatchType)).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).Body(patch)
}

// prepare builds the write from objects read just now, never from the store's trimmed copies.
func (c *Client) prepare(ctx context.Context, p *plan.Plan, mode writeMode) (*rest.Request, error) {
	live, err := c.document(ctx, p.From.Ref)
	switch {
	case err != nil:
		return nil, err
	case !p.Matches(live):
		return nil, plan.ErrOutdated
	case p.Walk != nil:
		return c.patch(p.Walk.To.Ref, p.Walk.Mark(), mode), nil
	case p.Pod != nil:
		return c.deletion(p, mode), nil
	}
	var source *plan.Document
	if p.Target != nil {
		if source, err = c.document(ctx, p.Target.Ref); err != nil {
			return nil, err
		}
	}
	patch, err := p.Patch(live, source)
	return c.patch(p.From.Ref, patch, mode), err
}

func podRef(p *plan.Plan) model.Ref {
	return model.Ref{Kind: model.PodKind, Namespace: p.From.Namespace, Name: p.Pod.Name}
}

func (c *Client) deletion(p *plan.Plan, mode writeMode) *rest.Request {
	// A deletion with a body takes all its options from there: dryRun in the URL would be ignored.
	options, _ := json.Marshal(metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(p.Pod.UID)), DryRun: mode}) // API types always encode
	return c.request(http.MethodDelete, podRef(p)).SetHeader("Content-Type", "application/json").Body(options)
}

// findOut reads the object, since writing again could act twice.
func (c *Client) findOut(ctx context.Context, p *plan.Plan, record *model.ActionRecord) {
	ctx, cancel := context.WithTimeout(ctx, lostReplyPatience)
	defer cancel()
	record.Outcome, record.Detail = model.Uncertain, "the reply was lost and the cluster cannot be read; look before you try again"
	// A write that is still on its way gets a moment to land.
	for looks := 0; ctx.Err() == nil && looks < 3; sleep(ctx, redialWait) {
		took, generation, err := c.tookEffect(ctx, p)
		if took {
			record.Outcome, record.Generation, record.Detail = model.Applied, generation, "the reply was lost, but the object shows it"
			return
		}
		if err == nil {
			record.Outcome, record.Detail = model.Refused, "the reply was lost, and the object does not show it; it was not tried again"
			looks++
		}
	}
}

func (c *Client) tookEffect(ctx context.Context, p *plan.Plan) (took bool, generation int64, err error) {
	ref := p.From.Ref
	if p.Pod != nil {
		ref = podRef(p)
	} else if p.Walk != nil {
		ref = p.Walk.To.Ref
	}
	live, err := c.document(ctx, ref)
	switch {
	case err != nil:
		return p.Pod != nil && errors.Is(err, plan.ErrOutdated), 0, err
	case p.Pod != nil:
		return live.Metadata.UID != p.Pod.UID || live.Metadata.DeletionTimestamp != nil, 0, nil
	case p.Walk != nil:
		return live.Metadata.Annotations[kinds.SourceAnnotation] == kinds.SourceID(p.Walk.From.Object), 0, nil
	}
	return p.TookEffect(live), live.Metadata.Generation, nil
}
