package compare

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model/logs"
)

// nextDeploy is when a second deploy follows the release. Neither changes the pod that is looked at.
const nextDeploy = time.Minute

// beside looks at such a pod when its story has ended.
func beside(seed uint64, voices ...voice) *Failure {
	var h History
	log, now := logOf(rand.New(rand.NewPCG(seed, 4)), voices, 0, -3*time.Minute), release.Add(storyLength)
	h.Observe([]Revision{{Name: "same", Sampled: []Pod{{UID: "a", Name: "a", Started: release.Add(-time.Hour)}}}})
	for from := release.Add(-2 * time.Minute); from.Before(now); from = from.Add(logs.SlotLength) {
		h.AddSample(Source{"same", "a", "app"}, tail(log, from, from.Add(logs.SlotLength)))
	}
	return h.Compare(Input{New: "same", Now: now, Beside: Deploy{Began: release.Add(nextDeploy)}, Earlier: Deploy{Began: release}}).Failure
}

func TestWhatADeployBrokeIsNotUsualAfterTheNext(t *testing.T) {
	const s = time.Second
	for signal, voices := range map[Signal][]voice{
		Errors:       {working, says(40, python).between(s, 0)},
		ServerErrors: {served, answers(40, "POST /pay", 200).between(0, s), answers(40, "POST /pay", 500).between(s, 0)},
		ClientErrors: {served, answers(40, "POST /pay", 200).between(0, s), answers(40, "POST /pay", 404).between(s, 0)},
		Slowness:     {takes("40ms").between(0, s), takes("1.3s").between(s, 0)},
	} {
		for seed := range seeds {
			f := beside(seed, voices...)
			if !f.Strong() || f.Signal != signal || !f.OutlastsDeploy || f.Since.After(release.Add(promptly)) {
				t.Errorf("%s, seed %d: %+v", signal, seed, f)
			}
		}
	}
}

func TestOnlyAFailureThatWentOnUntilTheLatestDeployOutlastsIt(t *testing.T) {
	const s = time.Second
	throws := says(60, python)
	for name, c := range map[string]struct {
		voices []voice
		fails  bool
	}{
		"it always did":            {[]voice{working, throws}, false},
		"the latest mended it":     {[]voice{working, throws.between(s, nextDeploy+20*s)}, false},
		"it began with the latest": {[]voice{working, throws.between(nextDeploy+s, 0)}, true},
		"it came, went, and came":  {[]voice{working, times(3, throws)[0].between(s, 12*s), times(3, throws)[0].between(nextDeploy+s, 0)}, true},
	} {
		for seed := range seeds {
			f := beside(seed, c.voices...)
			if f != nil && f.OutlastsDeploy || (f != nil) != c.fails {
				t.Errorf("%s, seed %d: %+v", name, seed, f)
			}
		}
	}
}

func TestWhatTheOldPodsWereShownToFailAtIsNotUsualAfterARestart(t *testing.T) {
	const since = -40 * time.Second
	throws := says(40, python)
	restart := story{old: []voice{working, throws.between(since, 0)}, new: []voice{working, throws}, oldFailedSince: release.Add(since)}
	for seed := range seeds {
		if f := restart.watch(seed)[20].Failure; !f.Strong() || f.Blame != Shared {
			t.Errorf("seed %d: %+v", seed, f)
		}
	}
}
