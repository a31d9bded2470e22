package kube

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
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
	inquiries := []plan.Inquiry{{About: "your permission, with a dry run", Ask: func(ctx context.Context) model.Check { return s.client.dryRun(ctx, p) }}}
	if len(p.Requires) > 0 {
		inquiries = append(inquiries, plan.Inquiry{
			About: "what " + p.Target.Label() + " needs", Ask: func(ctx context.Context) model.Check { return s.client.requirements(ctx, p) },
		})
	}
	return inquiries
}

func (c *Client) dryRun(ctx context.Context, p *plan.Plan) model.Check {
	write, err := c.prepare(ctx, p, dryRun)
	if err == nil {
		_, err = c.json(ctx, write)
	}
	switch {
	case err == nil:
		return model.Check{Grade: model.Passed, Text: "you have the permission, and the API server accepts it (dry run)"}
	case errors.Is(err, plan.ErrOutdated):
		return model.Check{Grade: model.Caution, Text: "it has just changed; confirming will show the new plan"}
	case isServerReply(err) && !mayHaveApplied(err):
		return model.Check{Grade: model.Fails, Text: refusal(err)}
	}
	return model.Check{Grade: model.Caution, Text: "the dry run got no answer"}
}

func refusal(err error) string {
	if _, right, ok := strings.Cut(err.Error(), " cannot "); ok && apierrors.IsForbidden(err) {
		return "you lack the permission: you cannot " + right
	}
	return "the API server refuses it: " + text.Excerpt(mask.Text(err.Error()), 300)
}

// requirements is the only place where a Secret is read. Its values are dropped as it arrives.
func (c *Client) requirements(ctx context.Context, p *plan.Plan) model.Check {
	faults, unchecked := make([]string, len(p.Requires)), make([]string, len(p.Requires))
	var group sync.WaitGroup
	for i, reference := range p.Requires {
		group.Go(func() {
			if object, err := c.get(ctx, reference.Ref); err == nil || apierrors.IsNotFound(err) {
				faults[i] = reference.Fault(object)
			} else {
				unchecked[i] = fmt.Sprintf("%s %s", reference.Kind, reference.Name)
			}
		})
	}
	group.Wait()
	if found := text.Join("; ", faults...); found != "" {
		return model.Check{Grade: model.Fails, Text: fmt.Sprintf("new pods of %s will not start: %s", p.Target.Label(), found)}
	}
	if names := text.Join(", ", unchecked...); names != "" {
		return model.Check{Grade: model.Caution, Text: fmt.Sprintf("could not check %s, which %s needs", names, p.Target.Label())}
	}
	var names []string
	for _, reference := range p.Requires {
		names = append(names, fmt.Sprintf("%s %s", reference.Kind, reference.Name))
	}
	return model.Check{Grade: model.Passed, Text: fmt.Sprintf("what %s needs exists: %s", p.Target.Label(), text.List(names, 2))}
}
