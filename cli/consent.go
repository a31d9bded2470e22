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
)

// consent is what the user has agreed to on the command line, and what the config demands.
type consent struct {
	yes, force, deletePod bool
	confirm               string
	protected             bool
}

func (c *consent) bindConfirm(flags *pflag.FlagSet) {
	flags.StringVar(&c.confirm, "confirm", "",
		"The `NAME` that a protected context wants: the workload's or release's, or for several, the namespace's")
}

func errUnconfirmed(name string) error {
	return usage("this cluster is protected by your config.\nPass --confirm %s as well", name)
}

// doomed is the finding for which a batch was refused.
type doomed string

func (doomed) Error() string {
	return "a check shows that this will not help, or is not safe, so nothing was changed.\n" +
		"To go ahead all the same, pass --force"
}

// permit returns nil if the batch may be carried out, asking the user if need be.
func (c *consent) permit(ctx context.Context, b *plan.Batch, checks [][]model.Check, request plan.Request) error {
	deletes := slices.ContainsFunc(b.Plans, func(p *plan.Plan) bool { return p.Action == model.DeletePod })
	chosen := request.Revision != 0 && b.Plans[0].Choosable // to name a workload's revision is to insist on it
	switch doom := b.Doom(checks); {
	case doom != "" && !c.force && !chosen:
		return exit{gate.ExitFailing, doomed(doom)}
	case c.yes && deletes && !c.deletePod:
		return exit{gate.ExitFailing, errors.New("deleting a pod needs its own confirmation.\n" +
			"Pass --delete-blocking-pod as well")}
	case c.yes && c.protected && c.confirm != b.Name:
		return errUnconfirmed(b.Name)
	case c.yes:
		return nil
	}
	question, accepted := text.Capital(b.Summary())+"? [y/N] ", []string{"y", "yes"}
	if c.protected {
		question, accepted = "Protected context. Type "+b.Name+" to confirm: ", []string{b.Name}
	}
	if !slices.Contains(accepted, strings.ToLower(strings.TrimSpace(prompt(ctx, question)))) {
		return exit{gate.ExitFailing, errors.New("not confirmed, so nothing was changed")}
	}
	return nil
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
