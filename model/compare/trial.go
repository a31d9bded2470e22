package compare

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
)

// docs/reference/checks.md gives these in words.
const (
	// recently is how far back the new side is judged, and lately is how old a reading may be to stand for the present.
	recently = 2 * time.Minute
	lately   = 45 * time.Second
	// lasting is the least time from a spell's first slot with failures to its last.
	lasting = 20 * time.Second
	// margin is how many times the old rate the new one must be.
	margin = 3
	// Odds of worthANote get a failure mentioned, and odds of proof call it one.
	worthANote, proof = 5, 100
	// promptly is how soon after a deploy took effect a failure begins with it.
	promptly = 15 * time.Second
	// oldTestifiesFor is how long after the old side was last seen it still shows what is usual.
	oldTestifiesFor = 10 * time.Minute
)

// How long after it turned ready a pod's failures prove nothing, unless they go on.
const (
	requestsWarmUp = 20 * time.Second
	errorsWarmUp   = 40 * time.Second
	slownessWarmUp = time.Minute
	// LongestWarmUp is for a program that says itself that it is not ready: in words, or with a 503.
	LongestWarmUp = 90 * time.Second
)

// A side is some pods, and the part of their time that counts.
type side struct {
	pods   []*pod
	within period
	// coldUntil is when a warm-up begins, if that is after a pod's own start.
	coldUntil time.Time
	// warmBefore is when an undo began. Its warm-up does not excuse what was failing by then.
	warmBefore time.Time
}

func (s side) age(p *pod, at time.Time) time.Duration {
	if at.Before(s.warmBefore) {
		return at.Sub(p.Started)
	}
	return at.Sub(later(p.Started, s.coldUntil))
}

// A trial weighs what came after one deploy against what came before it.
type trial struct {
	Input
	deploy Deploy
	// untouched says that the deploy left these pods as they were, so that both sides are the same pods.
	untouched     bool
	before, after side
	// tookEffect is when the first new pod began to serve. For untouched pods, it is when the last one elsewhere did.
	tookEffect time.Time
	// isEarlier says that the deploy is not the release's latest.
	isEarlier   bool
	testimonies []testimony
}

func ownTrial(in Input, oldPods, newPods []*pod) trial {
	t := trial{Input: in, deploy: Deploy{Began: in.Began}, before: side{pods: oldPods, within: always}, after: side{pods: newPods, within: always}}
	for i, p := range newPods {
		if t.deploy.LastStart = later(t.deploy.LastStart, p.Started); i == 0 || p.Started.Before(t.tookEffect) {
			t.tookEffect = p.Started
		}
	}
	t.testimonies = t.hearWitnesses()
	return t
}

func untouchedTrial(in Input, deploy Deploy, pods, present []*pod) trial {
	deploy.LastStart, in.OldFailedSince = later(deploy.Began, deploy.LastStart), time.Time{}
	t := trial{
		Input: in, deploy: deploy, untouched: true, tookEffect: deploy.LastStart,
		before: side{pods: pods, within: until(deploy.Began)},
		after:  side{pods: present, within: since(deploy.Began), coldUntil: deploy.LastStart, warmBefore: deploy.Undone},
	}
	t.testimonies = t.hearWitnesses()
	return t
}

// baseline is the old side as it was before the deploy, whose hooks may have harmed it. Where that time is no longer
// known, as in a long pause, it is all that there is.
func (t trial) baseline(old series) series {
	if !t.OldFailedSince.IsZero() {
		old = old.before(t.OldFailedSince)
	}
	if before := old.before(t.deploy.Began.Add(-logs.SlotLength)); len(before.bySlot()) >= 4 {
		old = before
	}
	return old.withoutPastOutage()
}

// A bar is what a spell must clear: a rate of at least seen, and proof that the true one is above limit.
type bar struct{ limit, seen float64 }

// A suspicion is one way in which the new side may be failing. Its Failure has what is known before it is weighed.
type suspicion struct {
	Failure
	old, new series
	// usual is the highest rate that needs no mention.
	usual float64
	// One of the bars must be cleared. If none could be, however long the spell lasts, the doubt is short.
	bars   []bar
	short  Doubt
	warmUp time.Duration
}

// weigh returns nil if nothing unusual goes on.
func (t trial) weigh(s suspicion) *Failure {
	spell := s.new.since(t.Now.Add(-recently)).sinceRise(s.usual)
	patience := float64(surprising)
	if t.Proven.Strong() && t.Proven.Signal == s.Signal { // so that a chance lull does not turn it green
		patience *= 2
	}
	if spell.bad() < 3 || spell.oddsAbove(s.usual) < worthANote || !spell.goesOn(patience) || t.isEarlier && !t.wasThereAtLatestDeploy(s, spell) {
		return nil
	}
	f := &s.Failure
	f.New, f.Sampled, f.Untouched, f.OutlastsDeploy = spell.rate(), len(t.after.pods), t.untouched, t.isEarlier
	if f.Pods, _ = spell.pods(); f.Witness.Caller != "" {
		f.Pods = t.podNames()
	}
	f.Since = spell[0].start
	if whole := s.new.sinceRise(s.usual); t.Now.Sub(f.Since) > recently-lately {
		f.Since = earlier(f.Since, whole[0].start)
	}
	f.Blame, f.AtStart = t.blame(s), f.Since.Sub(t.tookEffect) <= promptly || t.neverWorked(s) && s.new[0].age <= promptly
	if f.AtStart && !t.untouched {
		f.Since = t.tookEffect
	}
	if doubt := s.doubt(spell); f.Doubt == "" || doubt == FewPods {
		f.Doubt = doubt
	}
	if f.Doubt == TooEarly && t.mayBeLeftOver(s, spell) {
		return nil
	}
	return f
}

// wasThereAtLatestDeploy does not go by a failure's first sign, since it may have gone and come again.
func (t trial) wasThereAtLatestDeploy(s suspicion, spell series) bool {
	justBefore := s.new.since(t.Beside.Began.Add(-lately)).before(t.Beside.Began.Add(-logs.SlotLength))
	return justBefore.rate() >= spell.rate()/4
}

// mayBeLeftOver is true where the witness cannot tell the new pods from those that were failing before, and the
// failures have not outlasted the changeover. So an undo is not suspected of what it mends.
func (t trial) mayBeLeftOver(s suspicion, spell series) bool {
	justBefore := s.old.since(t.deploy.Began.Add(-lasting))
	return (s.Witness.Caller != "" || t.untouched) && justBefore.bad() >= 3 && justBefore.rate() >= spell.rate()/2 &&
		spell.since(t.deploy.LastStart.Add(promptly)).bad() == 0
}

func (t trial) podNames() (names []string) {
	for _, p := range t.after.pods {
		names = append(names, p.Name)
	}
	return names
}

func (s suspicion) doubt(spell series) Doubt {
	rate := spell.rate()
	isWithinReach := func(b bar) bool { return rate >= b.seen && rate > 1.2*b.limit }
	isCleared := func(b bar) bool { return rate >= b.seen && spell.oddsAbove(b.limit) >= proof }
	keepsUp := func(part series) bool { return part.bad() >= 2 && part.rate() >= rate/2 }
	warm := spell.where(func(p point) bool { return p.age >= s.warmUp })
	others := spell.withoutWorstPods()
	lasts := spell.length() >= lasting && (len(spell.badSlots()) >= 3 || s.Witness.Metrics)
	switch {
	case s.Witness.Caller == "" && rate*others.exposure() >= surprising && others.rate() < rate/4:
		return FewPods
	case !slices.ContainsFunc(s.bars, isWithinReach):
		return s.short
	case !lasts || !keepsUp(warm) || s.Witness.Caller == "" && !keepsUp(spell.since(warm[0].start).withoutWorstPods()):
		return TooEarly
	case slices.ContainsFunc(s.bars, isCleared):
		return ""
	case spell.length() < LongestWarmUp:
		return TooEarly
	}
	return s.short
}

// neverWorked reports whether too little was seen before a failure began to show that it was absent.
func (t trial) neverWorked(s suspicion) bool {
	bad, exposure := s.new.before(s.Since).sum()
	return s.New*exposure-bad < surprising
}

func (t trial) blame(s suspicion) Blame {
	meanwhile := s.old.since(cmp.Or(t.OldFailedSince, later(s.Since, t.tookEffect)))
	switch {
	case !s.HasBaseline:
		return Unknown
	case meanwhile.bad() >= 3 && meanwhile.rate() >= s.New/2:
		return Shared
	case s.isLongAfterOldSide():
		return Unknown
	case t.neverWorked(s) || s.Since.Sub(t.tookEffect) <= promptly:
		return WithDeploy
	}
	return Unknown
}

func (s suspicion) isLongAfterOldSide() bool {
	return len(s.old) > 0 && s.Since.Sub(s.old[len(s.old)-1].start) > oldTestifiesFor
}

// sustain keeps a failure that was proven strong while it goes on: pods that restart or are added must not turn it
// green for a while, nor may the loss of its beginning change the blame.
func sustain(proven, f *Failure) {
	if !proven.Strong() || f.Signal != proven.Signal || f.Route != proven.Route || f.Untouched != proven.Untouched {
		return
	}
	if slices.Contains([]Doubt{TooEarly, FewPods, OldUnclear, NoOldSide}, f.Doubt) {
		f.Doubt = ""
	}
	if f.Since.After(proven.Since) {
		f.Since, f.AtStart = proven.Since, proven.AtStart
	}
	if f.Blame == Unknown {
		f.Blame = proven.Blame
	}
	if !f.HasBaseline && proven.HasBaseline {
		f.HasBaseline, f.Old = true, proven.Old
	}
}
