package kube

import (
	"context"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
)

// Permits refuses every plan if the client is read-only.
func (s *Session) Permits(*plan.Plan) error {
	if s.client.transport.readOnly {
		return errors.New("read-only mode: actions are turned off")
	}
	return nil
}

// Checks returns the questions to ask the cluster before a plan is confirmed. They can run side by side.
func (s *Session) Checks(p *plan.Plan) []plan.Inquiry {
	var inquiries []plan.Inquiry
	ask := func(about string, check func(context.Context, *plan.Plan) model.Check) {
		inquiries = append(inquiries, plan.Inquiry{
			About: about, Ask: func(ctx context.Context) model.Check { return check(ctx, p) },
		})
	}
	ask("your permission, with a dry run", s.client.dryRun)
	if len(p.Requires) > 0 {
		ask("what "+p.Target.Label()+" needs", s.client.requirements)
	}
	if p.AsksHelm {
		ask("which Helm revision matches", func(ctx context.Context, p *plan.Plan) model.Check {
			return p.HelmCheck(ctx, s.client.newWriter(dryRun))
		})
	}
	return inquiries
}

func graded(grade model.Grade, format string, arguments ...any) model.Check {
	return model.Check{Grade: grade, Text: fmt.Sprintf(format, arguments...)}
}

func (c *Client) dryRun(ctx context.Context, p *plan.Plan) model.Check {
	err := c.newWriter(dryRun).take(ctx, p.Steps[:1])
	_, refused := errors.AsType[refusal](err)
	switch {
	case err == nil && p.Runs != "":
		return graded(model.Passed, "helm accepts it (dry run)")
	case err == nil:
		return graded(model.Passed, "you have the permission, and the API server accepts it (dry run)")
	case errors.Is(err, plan.ErrAlreadyDone):
		return graded(model.Caution, "%s", err)
	case errors.Is(err, plan.ErrOutdated):
		return graded(model.Caution, "it has just changed; confirming will show the new plan")
	case errors.Is(err, errReadOnly):
		return graded(model.Caution, "no dry run: in read-only mode, only a patch is tried")
	case refused:
		return graded(model.Fails, "%s", err)
	}
	return graded(model.Caution, "the dry run got no answer")
}

// requirements reads the Secrets that a revision needs, among other things. Their values are dropped as they arrive.
func (c *Client) requirements(ctx context.Context, p *plan.Plan) model.Check {
	names := make([]string, len(p.Requires))
	faults, unchecked := make([]string, len(p.Requires)), make([]string, len(p.Requires))
	var group sync.WaitGroup
	for i, required := range p.Requires {
		names[i] = fmt.Sprintf("%s %s", required.Kind, required.Name)
		group.Go(func() {
			object, err := c.get(ctx, required.Ref)
			if err == nil || apierrors.IsNotFound(err) {
				faults[i] = required.Fault(object)
			} else {
				unchecked[i] = names[i]
			}
		})
	}
	group.Wait()
	revision := p.Target.Label()
	if found := text.Join("; ", faults...); found != "" {
		words := fmt.Sprintf("new pods of %s will not start: %s", revision, found)
		return model.Check{Grade: model.Fails, Text: words, Dooms: true}
	}
	if unseen := text.Join(", ", unchecked...); unseen != "" {
		return graded(model.Caution, "could not check %s, which %s needs", unseen, revision)
	}
	return graded(model.Passed, "what %s needs exists: %s", revision, text.List(names, 2))
}
