package compare

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/requests"
	"github.com/rolltop/rolltop/model/text"
)

// A Signal is what shows a failure. JSON holds these names.
type Signal string

// The signals.
const (
	ServerErrors Signal = "5xx"
	ClientErrors Signal = "4xx"
	Hangs        Signal = "499"
	Redirects    Signal = "3xx"
	Slowness     Signal = "slow"
	Errors       Signal = "errors"
)

// A Doubt is why evidence is not strong. JSON holds these names.
type Doubt string

// The doubts.
const (
	TooEarly     Doubt = "too-early"
	PassedOn     Doubt = "passed-on"
	FewPods      Doubt = "few-pods"
	RequestsWork Doubt = "requests-work"
	OldUnclear   Doubt = "old-side-unclear"
	NoOldSide    Doubt = "no-old-side"
	NotDeployed  Doubt = "not-deployed"
	Telemetry    Doubt = "telemetry"
	MayBeMeant   Doubt = "may-be-meant"
	TooRare      Doubt = "too-rare"
	AsBefore     Doubt = "as-before"
)

// A Blame says whether the deploy is behind a failure. JSON holds these names.
type Blame string

// The degrees of blame.
const (
	// WithDeploy means that it worked before the deploy, and has failed from the moment at which that took effect.
	WithDeploy Blame = "with-deploy"
	// Unknown means that it worked for a while after the deploy, or that the time before was not seen.
	Unknown Blame = "unknown"
	// Shared means that the old pods began to fail at the same time, or were seen to begin before they were replaced.
	Shared Blame = "old-pods-too"
)

// AllRoutes stands for the sum of the routes.
const AllRoutes requests.Route = "*"

// A Failure is requests that keep failing, or errors that keep being logged.
type Failure struct {
	Signal Signal
	// Doubt is empty if the evidence is strong.
	Doubt Doubt
	Blame Blame
	// Route is empty for errors. OtherRoutes counts those that fail as well.
	Route       requests.Route
	OtherRoutes int
	Witness     Witness
	// Upstream is the Service that a proxy passes the route on to, if any.
	Upstream string
	// New and Old are the share of the route's requests, or errors a minute for each pod. Old needs HasBaseline.
	New, Old    float64
	HasBaseline bool
	// NewTook and OldTook are median durations. They are set only for Slowness.
	NewTook, OldTook time.Duration
	// Pods names those that show it, the worst first, out of the Sampled. A caller cannot tell them apart, and names all.
	Pods    []string
	Sampled int
	// Example is the most frequent new error, and Trace one whole stack trace of it. Either may be empty.
	Example string
	Level   logs.Level
	Trace   []string
	// OtherErrors has an example of a few more new errors.
	OtherErrors []string
	Since       time.Time
	// AtStart says that it began as the deploy took effect. Untouched says that this deploy left the pods as they were.
	AtStart, Untouched bool
	// OutlastsDeploy says that it began between two deploys that did so, and goes on after the latest.
	OutlastsDeploy bool
}

// Strong reports whether the failure is enough to call a rollout broken.
func (f *Failure) Strong() bool { return f != nil && f.Doubt == "" }

// IsNews reports whether there is a failure that is not known to have been there before.
func (f *Failure) IsNews() bool { return f != nil && f.Doubt != AsBefore }

// Brief words the failure without figures: "POST /pay fails".
func (f *Failure) Brief() string {
	one, many := f.Outcome().Does, f.Outcome().Do
	switch f.Signal {
	case Errors:
		return "its pods log errors"
	case Slowness:
		one, many = "is much slower", "are much slower"
	}
	if f.Route == AllRoutes {
		return "requests " + many
	}
	return string(f.Route) + " " + one
}

// Clause adds the figures: "POST /pay fails: 0% → 100%".
func (f *Failure) Clause() string { return f.Brief() + ": " + f.Figures() }

// Figures are those of before, if that is known, and of now.
func (f *Failure) Figures() string {
	before, now := text.Percent(f.Old), text.Percent(f.New)
	switch f.Signal {
	case Errors:
		before, now = text.Amount(f.Old), text.Amount(f.New)+" a minute each"
	case Slowness:
		before, now = text.Latency(f.OldTook), text.Latency(f.NewTook)
	}
	if f.HasBaseline {
		return before + " → " + now
	}
	return now
}

// mostTelling picks the failure to report, once each has been set against what the others show. It may return nil.
func mostTelling(failures []*Failure) *Failure {
	for _, f := range failures {
		for _, other := range failures {
			if f.Strong() && other.overrules(f) {
				f.Doubt = other.Doubt
			}
		}
	}
	if len(failures) == 0 {
		return nil
	}
	told := slices.MinFunc(failures, tellsMore)
	for _, other := range failures {
		isAnotherRoute := other.Route != told.Route && other.Route != AllRoutes && other.Signal == told.Signal
		if other.Strong() && isAnotherRoute && other.Witness == told.Witness && other.Untouched == told.Untouched {
			told.OtherRoutes++
		}
	}
	return told
}

// overrules reports whether a doubt holds for another failure too, whose witness could not have seen the reason for it.
func (f *Failure) overrules(other *Failure) bool {
	isRelated := other.Signal == Errors || other.Signal == f.Signal && (other.Route == f.Route || other.Route == AllRoutes ||
		f.Route == AllRoutes && f.New > 0.5)
	switch f.Doubt {
	case AsBefore:
		return isRelated && !other.HasBaseline && f.Untouched == other.Untouched
	case PassedOn:
		return other.Signal == Errors
	case FewPods:
		return other.Witness.Caller != "" && other.Signal == f.Signal && other.New <= 0.5
	}
	return false
}

func tellsMore(a, b *Failure) int {
	doubts := []Doubt{"", TooEarly, PassedOn, FewPods, RequestsWork, OldUnclear, NoOldSide, NotDeployed, MayBeMeant, Telemetry, TooRare, AsBefore}
	signals := []Signal{ServerErrors, ClientErrors, Hangs, Slowness, Errors, Redirects}
	first := func(holds func(*Failure) bool) int {
		return slices.Index([]bool{holds(a) && !holds(b), holds(a) == holds(b), true}, true) - 1
	}
	return cmp.Or(
		slices.Index(doubts, a.Doubt)-slices.Index(doubts, b.Doubt),
		first(func(f *Failure) bool { return f.Blame == Shared }),
		slices.Index(signals, a.Signal)-slices.Index(signals, b.Signal),
		first(func(f *Failure) bool { return f.Blame == WithDeploy }),
		first(func(f *Failure) bool { return f.HasBaseline }),
		first(func(f *Failure) bool { return f.Route != AllRoutes }),
		first(func(f *Failure) bool { return !f.Untouched }),
		first(func(f *Failure) bool { return f.OutlastsDeploy }),
		cmp.Compare(a.Witness.Caller, b.Witness.Caller),
		cmp.Compare(int(4*b.New), int(4*a.New)), // roughly, so that two routes do not take turns
		cmp.Compare(a.Route, b.Route),
	)
}
