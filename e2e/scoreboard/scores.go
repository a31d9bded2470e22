package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// A verdict is the little that is read of rolltop's JSON, and its exit code.
type verdict struct {
	Rollouts []struct {
		Name, State, Health string
		Causes              []struct{ ID string }
		Undo                struct {
			Objections []struct{ Kind, Gravity string }
		}
		Comparison struct{ Failure struct{ Blame string } }
	}
	Releases []struct{ NextCommand string }
	exit     int
}

func (v verdict) advisesUndo() bool {
	return len(v.Releases) > 0 && strings.HasPrefix(v.Releases[0].NextCommand, "rolltop undo")
}

func (v verdict) isFailing() bool { return v.exit == 1 }

// blamesDeploy is true if a failing rollout is put down to the deploy, and no other cause is named.
func (v verdict) blamesDeploy() bool {
	for _, r := range v.Rollouts {
		isExcused := slices.ContainsFunc(r.Undo.Objections, func(o struct{ Kind, Gravity string }) bool { return o.Kind == "not-the-cause" })
		if r.Health == "failing" && r.Comparison.Failure.Blame == "with-deploy" && !isExcused && r.Causes[0].ID != "dependency-down" {
			return true
		}
	}
	return false
}

func (v verdict) String() string {
	for _, health := range []string{"failing", "suspect"} {
		var names []string
		for _, r := range v.Rollouts {
			if r.Health == health {
				names = append(names, strings.TrimPrefix(r.Name, "shop-"))
			}
		}
		if len(names) > 0 {
			return fmt.Sprintf("exit %d, %s: %s", v.exit, health, strings.Join(names, " "))
		}
	}
	return fmt.Sprint("exit ", v.exit)
}

// A result is what came of one release.
type result struct {
	name     string
	meantBad bool
	// trace says in which modes anything in the cluster shows the harm: both, watching or none.
	trace           string
	outageElsewhere bool
	// harm is the customers' verdict. It is empty for a harmless release.
	harm                  string
	firstHarm, firstAlarm time.Time
	watching, late        verdict
	undone                bool
	err                   error
}

// isRight says whether one mode's verdict is the customers'. While something else is down they do suffer, so
// there it is wrong only to blame the deploy.
func (r result) isRight(v verdict) bool {
	switch {
	case r.harm != "":
		return v.isFailing()
	case r.outageElsewhere:
		return !v.blamesDeploy()
	}
	return !v.isFailing()
}

func (r result) row() string {
	if r.err != nil {
		return fmt.Sprintf("%s\tnot played: %v", r.name, r.err)
	}
	told := func(v verdict, hasTrace bool) string {
		switch {
		case r.isRight(v):
			return v.String()
		case r.harm != "" && !hasTrace:
			return v.String() + " (no trace)"
		}
		return "WRONG " + v.String()
	}
	remark := ""
	if r.harm != "" && r.watching.isFailing() {
		remark = "after " + r.firstAlarm.Sub(r.firstHarm).Round(time.Second).String()
		if !r.watching.advisesUndo() {
			remark += ", NO WAY BACK"
		}
	}
	if r.undone {
		remark = "UNDONE"
	}
	if r.meantBad != (r.harm != "") {
		remark += " (in the wrong folder)"
	}
	return strings.Join([]string{r.name, cmp.Or(r.harm, "fine"), told(r.watching, r.trace != "none"), told(r.late, r.trace == "both"), remark}, "\t")
}

// printScores reports whether every release was played.
func printScores(out io.Writer, results []result) bool {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RELEASE\tCUSTOMERS\tWATCHING\tTWO MINUTES LATE\t")
	for _, r := range results {
		fmt.Fprintln(table, r.row())
	}
	table.Flush()
	played := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.err != nil })
	score := func(what string, among, counts func(result) bool) {
		all := slices.DeleteFunc(slices.Clone(played), func(r result) bool { return !among(r) })
		total := len(all)
		fmt.Fprintf(out, "%s: %d of %d\n", what, len(slices.DeleteFunc(all, func(r result) bool { return !counts(r) })), total)
	}
	isHarmless := func(r result) bool { return r.harm == "" }
	isWrong := func(r result) bool { return !r.isRight(r.watching) || !r.isRight(r.late) }
	fmt.Fprintln(out)
	score("bad, with a trace, called failing while watching", func(r result) bool { return r.harm != "" && r.trace != "none" },
		func(r result) bool { return r.watching.isFailing() })
	score("of those, with the advice to take the release back", func(r result) bool { return r.harm != "" && r.watching.isFailing() },
		func(r result) bool { return r.watching.advisesUndo() })
	score("bad, with a trace, called failing two minutes late", func(r result) bool { return r.harm != "" && r.trace == "both" },
		func(r result) bool { return r.late.isFailing() })
	score("harmless, called failing in either mode", func(r result) bool { return isHarmless(r) && !r.outageElsewhere }, isWrong)
	score("harmless, blamed for an outage elsewhere", func(r result) bool { return isHarmless(r) && r.outageElsewhere }, isWrong)
	score("harmless, undone", isHarmless, func(r result) bool { return r.undone })
	var delays []time.Duration
	for _, r := range played {
		if r.harm != "" && r.watching.isFailing() {
			delays = append(delays, r.firstAlarm.Sub(r.firstHarm))
		}
	}
	fmt.Fprintf(out, "median from the first harmed request to a failing state: %s\n", median(delays).Round(time.Second))
	return len(played) == len(results)
}
