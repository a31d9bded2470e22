package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/wording"
)

// consent is what the user has agreed to on the command line, and what the config demands.
type consent struct {
	yes, force, deletePod bool
	confirm               string
	protected             bool
	// unattended says that no person has chosen this plan, so that any doubt stops it.
	unattended bool
}

func (c *consent) bindConfirm(flags *pflag.FlagSet) {
	flags.StringVar(&c.confirm, "confirm", "",
		"The `NAME` that a protected context wants: the workload's or release's, or for several, the namespace's")
}

func errUnconfirmed(name string) error {
	return usage("this cluster is protected by your config.\nPass --confirm %s as well", name)
}

// permit returns nil if the batch may be carried out, asking the user if need be.
func (c *consent) permit(ctx context.Context, b *plan.Batch, checks [][]model.Check) error {
	deletes := slices.ContainsFunc(b.Plans, func(p *plan.Plan) bool { return p.Action == model.DeletePod })
	blocked := b.Blocker(checks) != "" && !c.force
	switch {
	case c.unattended && plan.Proven(checks) != nil:
		return plan.Proven(checks)
	case c.yes && blocked:
		return exit{gate.ExitFailing, fmt.Errorf("nothing was changed. %s\n%sTo go ahead all the same, pass --force",
			wording.WhyBlocked(b, checks), saferWay(b))}
	case c.yes && deletes && !c.deletePod:
		return exit{gate.ExitFailing, errors.New("deleting a pod needs its own confirmation.\n" +
			"Pass --delete-blocking-pod as well")}
	case c.yes && c.protected && c.confirm != b.Name:
		return errUnconfirmed(b.Name)
	case c.yes:
		return nil
	}
	question, accepted := text.Capital(b.Summary())+"? [y/N] ", []string{"y", "yes"}
	if blocked {
		fmt.Fprint(os.Stderr, saferWay(b))
		question, accepted = wording.WhyBlocked(b, checks)+" Type "+b.Name+" to go ahead all the same: ", []string{b.Name}
	} else if c.protected {
		question, accepted = "Protected context. Type "+b.Name+" to confirm: ", []string{b.Name}
	}
	if !slices.Contains(accepted, strings.ToLower(strings.TrimSpace(prompt(ctx, question)))) {
		return exit{gate.ExitFailing, errors.New("not confirmed, so nothing was changed")}
	}
	return nil
}

// saferWay is a whole line, or empty.
func saferWay(b *plan.Batch) string {
	if !b.NarrowingIsSafe {
		return ""
	}
	return "With --only-failing, only the failing pod templates go back. That should mend them, and loses nothing.\n"
}

// prompt ignores lines that were typed or pasted before the question could have been read.
func prompt(ctx context.Context, question string) string {
	const readingTime = 500 * time.Millisecond
	answer := make(chan string, 1)
	go func() {
		fmt.Fprint(os.Stderr, question)
		defer close(answer)
		for asked, lines := time.Now(), bufio.NewScanner(os.Stdin); lines.Scan(); asked = time.Now() {
			if time.Since(asked) >= readingTime {
				answer <- lines.Text()
				return
			}
			fmt.Fprint(os.Stderr, "\nThat came too quickly to count. "+question)
		}
	}()
	select {
	case typed := <-answer:
		return typed
	case <-ctx.Done():
		return ""
	}
}
