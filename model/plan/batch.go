package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// A Batch is several plans under one confirmation. One with no plans has nothing to do.
type Batch struct {
	Action model.Action
	// Subject is what it acts on, in words. Name is what a protected context wants typed.
	Subject, Name string
	Plans         []*Plan
	LeftAlone     []LeftAlone
	// Warnings are about the whole.
	Warnings []model.Check
	// Narrowable says that the request could ask for only the failing workloads, or has.
	Narrowable bool
	// NarrowingIsSafe says that this would lose something, while an undo of only the failing should mend them.
	NarrowingIsSafe bool
}

// LeftAlone is a workload or release that a batch does not touch.
type LeftAlone struct {
	Ref model.Ref
	Why string
}

// Summary is a few words for a question.
func (b *Batch) Summary() string {
	if len(b.Plans) == 1 {
		return b.Plans[0].Summary
	}
	return fmt.Sprintf("%s %s", b.Action, text.Count(len(b.Plans), "workload"))
}

// Blocker returns the first finding that blocks a plan, or is empty. answers has a list for each plan.
func (b *Batch) Blocker(answers [][]model.Check) string {
	for i, p := range b.Plans {
		if blocker := p.Blocker(answers[i]); blocker != "" {
			return blocker
		}
	}
	return ""
}

func (b *Batch) leave(v *model.Verdict, why string) {
	b.LeftAlone = append(b.LeftAlone, LeftAlone{v.Ref, why})
}

// add plans the request for one workload. That it is done already is no error.
func (b *Batch) add(request Request, v *model.Verdict, now time.Time) error {
	if request.OnlyFailing && !v.State.Failing() {
		b.leave(v, "it is not failing")
		return nil
	}
	p, err := For(request, v, now)
	switch {
	case errors.Is(err, ErrAlreadyDone):
		b.leave(v, err.Error())
	case err != nil:
		return err
	default:
		b.include(p)
	}
	return nil
}

// include adds a plan. An owner that several workloads share is suspended, or let go, only once.
func (b *Batch) include(p *Plan) {
	for _, earlier := range b.Plans {
		if p.hold != nil && earlier.hold != nil && earlier.hold.Owner() == p.hold.Owner() {
			p.hold = nil
		}
		if p.lifts.Exists() && earlier.lifts == p.lifts {
			if len(earlier.Warnings) == 0 {
				earlier.Warnings = p.Warnings
			}
			return
		}
	}
	b.Plans = append(b.Plans, p)
}

func isFailing(v *model.Verdict) bool { return v.State.Failing() }

func someFail(workloads []*model.Verdict) bool {
	works := func(v *model.Verdict) bool { return !isFailing(v) }
	return slices.ContainsFunc(workloads, isFailing) && slices.ContainsFunc(workloads, works)
}

var errRevisionOfSeveral = errors.New("a revision's number means something else in each workload, so name only one")

// ForEach plans a request for workloads that the user has named or marked. If one is not possible, none is planned.
func ForEach(request Request, workloads []*model.Verdict, now time.Time) (*Batch, error) {
	b := &Batch{Action: request.Action, Subject: workloads[0].String(), Name: workloads[0].Name}
	if len(workloads) > 1 {
		b.Subject, b.Name = text.Count(len(workloads), "workload"), workloads[0].Namespace
		b.Narrowable = someFail(workloads)
		if request.Revision != 0 {
			return nil, errRevisionOfSeveral
		}
	}
	for _, v := range workloads {
		err := b.add(request, v, now)
		if err != nil && len(workloads) > 1 && !strings.Contains(err.Error(), v.String()) {
			err = fmt.Errorf("%s: %w", v.Ref, err)
		}
		if err != nil {
			return nil, err
		}
	}
	return b, nil
}
