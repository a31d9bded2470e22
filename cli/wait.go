package cli

import (
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model/advice"
)

// waitFlags say whether to wait, and how long.
type waitFlags struct {
	wait, strict bool
	// settleGiven says that the user has asked for a time of watching.
	settleGiven                bool
	timeout, failAfter, settle time.Duration
}

func (w *waitFlags) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&w.wait, "wait", false, "Follow it until it is complete, stuck or held")
	flags.DurationVar(&w.timeout, "timeout", 0, "Wait, and exit 3 after this long (default: no limit)")
	flags.DurationVar(&w.failAfter, "fail-after", 30*time.Second, "Wait, and exit 1 once it has been stuck this long")
	flags.DurationVar(&w.settle, "settle", advice.SettlingTime,
		"Wait, and watch it this long once it is complete; by default, until each new pod has been ready for")
	flags.BoolVar(&w.strict, "strict", false, "Exit 1 if it is complete, but suspect or unchecked")
}

var errNegative = usage("a duration or revision cannot be negative.\nWrite them as 90s, 5m or 3")

// resolve lets a flag that is only about waiting imply it, as kubectl's --timeout does.
// implied says that one of the command's own flags does.
func (w *waitFlags) resolve(flags *pflag.FlagSet, implied bool) error {
	if min(w.timeout, w.failAfter, w.settle) < 0 {
		return errNegative
	}
	w.settleGiven = flags.Changed("settle")
	if !flags.Changed("wait") && !flags.Changed("watch") {
		w.wait = implied || slices.ContainsFunc([]string{"timeout", "fail-after", "settle"}, flags.Changed)
	}
	return nil
}

func (w waitFlags) gateOptions() gate.Options {
	if !w.wait {
		return gate.Options{Until: gate.Judged, Strict: w.strict}
	}
	return gate.Options{
		Until: gate.Finished, Timeout: w.timeout, FailAfter: w.failAfter, Settle: w.settle, SettleFromNow: w.settleGiven, Strict: w.strict,
	}
}
