package plan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/rollback"
	"github.com/rolltop/rolltop/model/text"
)

// checkPatience is how long a check may hold up an emergency.
const checkPatience = 10 * time.Second

// An Inquiry is a check that has to ask the cluster. Ask always ends within a few seconds.
type Inquiry struct {
	About string
	Ask   func(context.Context) model.Check
}

// Inquiries returns the questions to ask before the plan is confirmed. They can run side by side. rehearsal returns
// a cluster on which every write is a dry run.
func (p *Plan) Inquiries(rehearsal func() Cluster) (inquiries []Inquiry) {
	ask := func(about string, check func(context.Context, Cluster) model.Check) {
		inquiries = append(inquiries, Inquiry{About: about, Ask: func(ctx context.Context) model.Check {
			ctx, cancel := context.WithTimeout(ctx, checkPatience)
			defer cancel()
			return check(ctx, rehearsal())
		}})
	}
	ask("your permission, with a dry run", p.checkWrites)
	if len(p.Requires) > 0 {
		ask("what "+p.RequiredBy+" needs", p.checkNeeds)
	}
	if p.hold != nil {
		ask("whether you may suspend "+p.hold.Owner().Tool.Maker(), p.hold.check)
	}
	if p.asksHelm {
		ask("which Helm revision matches", p.checkHelm)
	}
	return inquiries
}

func graded(grade model.Grade, format string, arguments ...any) model.Check {
	return model.Check{Grade: grade, Text: fmt.Sprintf(format, arguments...)}
}

// Rehearse tries the plan's first write, on which the others build. cluster must make it a dry run.
func (p *Plan) Rehearse(ctx context.Context, cluster Cluster) error {
	if p.rehearsal != nil {
		return p.rehearsal(ctx, cluster)
	}
	return p.Steps[0](ctx, cluster)
}

func (p *Plan) checkWrites(ctx context.Context, cluster Cluster) model.Check {
	err := p.Rehearse(ctx, cluster)
	_, denied := errors.AsType[model.Denial](err)
	switch {
	case err == nil:
		return p.accepted()
	case errors.Is(err, ErrAlreadyDone):
		return graded(model.Caution, "%s", err)
	case errors.Is(err, ErrOutdated):
		return graded(model.Caution, "it has just changed; confirming will show the new plan")
	case errors.Is(err, model.ErrReadOnly):
		return graded(model.Caution, "no dry run: in read-only mode, only a patch is tried")
	case denied:
		return graded(model.Fails, "%s", err)
	case p.Action != model.Undo: // the write itself will tell, and nothing rests on the answer
		return graded(model.Caution, "the dry run got no answer")
	}
	return advice.Unanswered("the dry run").Check()
}

// accepted claims no more than was tried.
func (p *Plan) accepted() model.Check {
	if p.forecast == nil {
		return graded(model.Passed, "you have the permission, and the API server accepts it (dry run)")
	}
	isDenied := func(e *rollback.Effect) bool { return e.Denial != "" }
	switch f := p.forecast; {
	case slices.ContainsFunc(f.Effects, isDenied):
		return graded(model.Fails, "the API server accepts %d of Helm's %s (dry run)", f.Accepted, text.Count(len(f.Effects), "write"))
	case f.Accepted == 0:
		return graded(model.Passed, "you may write Helm's history (dry run)")
	default:
		return graded(model.Passed, "you have the permission, and the API server accepts the change to %s (dry run)",
			text.Count(f.Accepted, "object"))
	}
}

// checkNeeds reads the Secrets that a revision needs, among other things. Only the names of their keys are used.
func (p *Plan) checkNeeds(ctx context.Context, cluster Cluster) model.Check {
	faults, failures := make([]string, len(p.Requires)), make([]error, len(p.Requires))
	var group sync.WaitGroup
	for i, required := range p.Requires {
		group.Go(func() { faults[i], failures[i] = faultOf(ctx, cluster, required) })
	}
	group.Wait()
	var names, denied, unanswered []string
	for i, required := range p.Requires {
		name := fmt.Sprintf("%s %s", required.Kind, required.Name)
		names = append(names, name)
		if _, isDenial := errors.AsType[model.Denial](failures[i]); isDenial {
			denied = append(denied, name)
		} else if failures[i] != nil {
			unanswered = append(unanswered, name)
		}
	}
	switch {
	case text.Join("", faults...) != "":
		return advice.NeedsMissing(p.RequiredBy, faults).Check()
	case len(unanswered) > 0:
		return advice.Unanswered("the check for " + text.List(unanswered, 3)).Check()
	case len(denied) > 0:
		return advice.NeedsUnseen(p.RequiredBy, denied, p.startsPods()).Check()
	}
	return graded(model.Passed, "what %s needs exists: %s", p.RequiredBy, text.List(names, 2))
}

func (p *Plan) startsPods() bool {
	return p.Target == nil || p.Target.Count(model.Serving) < p.From.Wanted
}

func faultOf(ctx context.Context, cluster Cluster, required podspec.Requirement) (string, error) {
	live, err := cluster.Read(ctx, required.Ref)
	if errors.Is(err, ErrOutdated) {
		return required.Fault(nil), nil
	} else if err != nil {
		return "", err
	}
	object, err := kinds.NewObject(required.Kind)
	if err != nil {
		return "", err
	}
	if err := json.Unmarshal(live.raw, object); err != nil {
		return "", err
	}
	return required.Fault(object), nil
}
