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

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
)

func (a actor) consent(p *plan.Plan) error {
	name := p.From.Name
	switch {
	case a.yes && p.Action == model.DeletePod && !a.deletePod:
		return exit{exitFailing, errors.New("deleting a pod needs its own confirmation.\nPass --delete-blocking-pod as well")}
	case a.yes && a.protected && a.confirm != name:
		return usage("context %s is protected by your config.\nPass --confirm %s as well", a.config.Context, name)
	case a.yes:
		return nil
	}
	question, accepted := text.Capital(p.Summary)+"? [y/N] ", []string{"y", "yes"}
	if a.protected {
		question, accepted = "Protected context. Type "+name+" to confirm: ", []string{name}
	}
	if !slices.Contains(accepted, strings.ToLower(strings.TrimSpace(prompt(a.ctx, question)))) {
		return exit{exitFailing, errors.New("not confirmed, so nothing was changed")}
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
