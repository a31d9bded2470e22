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

// recentDeploy is how long before a wait began a deploy may have, and still be the one that is waited for.
// It leaves room for a helm upgrade --wait that ran into its timeout first.
const recentDeploy = 20 * time.Minute

// Helps says why an undo that no person confirms should not be made, or returns nil. It is stricter than the checks,
// which only warn of an undo that may not help.
func Helps(b *Batch, deploy *model.Release, waitBegan time.Time) error {
	if len(b.Plans) == 0 {
		return fmt.Errorf("there is nothing to do: %s", b.LeftAlone[0].Why)
	}
	deployed := deploy.Revision().Created
	for _, v := range deploy.Changed {
		deployed = model.Latest(deployed, v.Shipped())
	}
	if age := waitBegan.Sub(deployed); age > recentDeploy {
		return errors.New("nothing was deployed just now, and an earlier release is not undone unasked")
	}
	if len(b.Plans[0].Members) > 0 || !slices.ContainsFunc(deploy.Members, isFailing) {
		return nil // Helm takes back more than templates, so the workloads' own advice does not apply
	}
	var reasons []string
	for _, v := range deploy.Members {
		if !isFailing(v) {
			continue
		}
		why := whyUndoFails(b, v)
		if why == "" {
			return nil
		}
		reasons = append(reasons, fmt.Sprintf("%s: %s", v.Ref, strings.TrimSuffix(why, ".")))
	}
	return errors.New(text.Join("; ", reasons[:min(len(reasons), 3)]...))
}

func whyUndoFails(b *Batch, v *model.Verdict) string {
	for _, left := range b.LeftAlone {
		if left.Ref == v.Ref {
			return left.Why
		}
	}
	if reversion := v.Undo.Reversion; reversion.Likelihood == model.Will {
		return fmt.Sprintf("%s will put it back: %s", v.Owner(), reversion.Because)
	}
	return v.Undo.Futility()
}
