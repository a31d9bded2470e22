package compare

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/requests"
)

func TestFailingRoutesAreFoundAndBlamedByWhenTheyBegan(t *testing.T) {
	const s = time.Second
	pays, fails := answers(10, "POST /pay/#", 200), answers(10, "POST /pay/#", 500)
	inProxy := func(v voice) voice { return times(3, v)[0] }
	var names []voice
	for _, name := range []string{"ann", "bob", "cy", "dee", "eve", "flo", "gus", "hal"} {
		for _, other := range []string{"a", "b", "c", "d", "e", "f", "g", "h"} {
			names = append(names, answers(0.3, "GET /users/"+name+other, 500))
		}
	}
	for name, c := range map[string]struct {
		story
		within time.Duration
		brief  string
		blame  Blame
	}{
		"one route":        {story{old: []voice{served, pays}, new: []voice{served, fails}}, 55 * s, "POST /pay/:id fails", WithDeploy},
		"a third of one":   {story{old: []voice{served}, new: []voice{served, failing}}, 35 * s, "GET /orders/:id fails", WithDeploy},
		"no old side":      {story{new: []voice{served, fails}, unseen: true}, 55 * s, "POST /pay/:id fails", Unknown},
		"paths with names": {story{old: []voice{served}, new: append(names, served)}, 60 * s, "", WithDeploy},
		"seen only by a proxy": {
			story{proxy: []voice{served, inProxy(pays).between(0, s), inProxy(fails).between(s, 0)}, unseen: true},
			55 * s, "POST /pay/:id fails", WithDeploy,
		},
		"after an outage": {
			story{old: []voice{served, times(20, failing)[0].between(-100*s, -40*s)}, new: []voice{served, failing}},
			35 * s, "GET /orders/:id fails", WithDeploy,
		},
		"a minute after the deploy": {
			story{old: []voice{served}, new: []voice{served, failing.between(60*s, 0)}}, 95 * s, "GET /orders/:id fails", Unknown,
		},
		"in the old pods too": {
			story{old: []voice{served, failing.between(60*s, 0)}, new: []voice{served, failing.between(60*s, 0)}, paused: true},
			95 * s, "GET /orders/:id fails", Shared,
		},
		"a route that is gone": {
			story{old: []voice{served, pays}, new: []voice{served, answers(10, "POST /pay/#", 404)}}, 55 * s, "POST /pay/:id gets a 4xx", WithDeploy,
		},
		"a third of one hangs": {
			story{proxy: []voice{served, answers(20, "GET /cart/#", 200), answers(10, "GET /cart/#", 200).between(0, s),
				answers(10, "GET /cart/#", 499).between(s, 0)}, unseen: true},
			150 * s, "GET /cart/:id gets no answer", WithDeploy,
		},
		"much slower": {story{old: []voice{takes("40ms")}, new: []voice{takes("1.3s")}}, 75 * s, "GET /orders/:id is much slower", WithDeploy},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range seeds {
				for i, comparison := range c.watch(seed) {
					f, after := comparison.Failure, time.Duration(i)*logs.SlotLength
					if after >= c.within && (!f.Strong() || c.brief != "" && f.Brief() != c.brief || f.Blame != c.blame) {
						t.Fatalf("seed %d, after %s: %+v", seed, after, f)
					}
				}
			}
		})
	}
}

func TestMoreReplicasDoNotMakeItBlinder(t *testing.T) {
	for _, replicas := range []int{1, 2, 5, 16} {
		random := rand.New(rand.NewPCG(uint64(replicas), 2))
		var h History
		revision := Revision{Name: "new"}
		now := release.Add(45 * time.Second)
		for i := range replicas {
			revision.Sampled = append(revision.Sampled, Pod{UID: fmt.Sprint(i), Name: fmt.Sprint(i), Started: release})
			log := logOf(random, times(1/float64(replicas), served, answers(40, "POST /pay", 500)), 0, 0)
			h.AddSample(Source{"new", fmt.Sprint(i), "app"}, tail(log, release, now))
		}
		h.Observe([]Revision{revision})
		if f := h.Compare(Input{New: "new", Now: now}).Failure; !f.Strong() {
			t.Errorf("with %d replicas: %+v", replicas, f)
		}
	}
}

// The test keeps its promise on a series that is read after every slot, and whose rate is right at the limit.
func TestOddsOfProofAreRareAtTheLimit(t *testing.T) {
	const runs = 1000
	random, alarms := rand.New(rand.NewPCG(5, 6)), 0
	for range runs {
		limit, whole := 0.01+0.3*random.Float64(), series{{}}
		for range 600 {
			if whole[0].exposure++; random.Float64() < limit {
				whole[0].bad++
			}
			if whole.oddsAbove(limit) >= proof {
				alarms++
				break
			}
		}
	}
	if alarms > runs/proof {
		t.Errorf("%d false alarms in %d runs", alarms, runs)
	}
}

// scraped compares one pod whose counters grow by some requests every five seconds.
func scraped(first requests.Counts, gains ...requests.Counts) Comparison {
	var h History
	h.Observe([]Revision{{Name: "new", Sampled: []Pod{{UID: "a", Name: "a", Started: release}}}})
	now, total := release.Add(3*time.Minute), requests.Counts{}
	for _, gain := range append([]requests.Counts{first}, gains...) {
		now, total = now.Add(logs.SlotLength), total.Plus(gain)
		h.AddScrape(Source{Revision: "new", PodUID: "a"}, 9000,
			requests.Scrape{Time: now, Started: release, Routes: map[requests.Route]requests.Counts{requests.Unnamed: total}})
	}
	return h.Compare(Input{New: "new", Now: now})
}

func TestMetricsShowOnlyFailuresThatGoOn(t *testing.T) {
	bad, good, soFar := requests.Counts{Total: 10, Failed: 7}, requests.Counts{Total: 10}, requests.Counts{Total: 300, Failed: 200}
	if c := scraped(soFar, bad); !c.Failure.Strong() || !c.Witness.Metrics || c.Failure.Brief() != "requests fail" {
		t.Errorf("they go on: %+v", c.Failure)
	}
	for name, c := range map[string]Comparison{
		"one scrape":        scraped(soFar),
		"they have stopped": scraped(soFar, good),
		"several processes": scraped(soFar, slices.Repeat([]requests.Counts{{Total: -40, Failed: -30}, {Total: 50, Failed: 40}}, 5)...),
	} {
		if c.Failure.Strong() {
			t.Errorf("%s: %+v", name, c.Failure)
		}
	}
}

func TestAProbeIsNoRequestThoughTheLogDoesNotNameItsClient(t *testing.T) {
	for aMinute, want := range map[float64]bool{12: false, 120: true} {
		var h History
		h.Observe([]Revision{{Name: "new", Sampled: []Pod{{UID: "a", Started: release}}}})
		now := release.Add(2 * time.Minute)
		log := logOf(rand.New(rand.NewPCG(1, 1)), []voice{says(aMinute, "GET / 200 1 ms")}, 0, 0)
		h.AddSample(Source{"new", "a", "app"}, tail(log, release, now))
		if c := h.Compare(Input{New: "new", Now: now, Probes: map[string]float64{"/": 0.2}}); (c.New.Requests.Total > 0) != want {
			t.Errorf("%v a minute give %+v", aMinute, c.New.Requests)
		}
	}
}

func TestARouteThatBeginsToRedirectIsSuspectAndOneThatDidOrIsCachedIsNot(t *testing.T) {
	for statuses, want := range map[[2]int]Doubt{{200, 301}: MayBeMeant, {302, 302}: "none", {200, 304}: "none"} {
		s := story{old: []voice{served, answers(30, "GET /cart", statuses[0])}, new: []voice{served, answers(30, "GET /cart", statuses[1])}}
		for _, c := range s.watch(0)[8:] {
			if got := cmp.Or(c.Failure, &Failure{Doubt: "none"}); got.Doubt != want {
				t.Fatalf("from %d to %d: %+v", statuses[0], statuses[1], got)
			}
		}
	}
}

func TestManyRefusedOrRedirectedRequestsAreToldBesideThoseThatFailed(t *testing.T) {
	for refused, want := range map[int]string{1: "0% failed", 40: "0% failed, 40% 4xx"} {
		if got := TellOutcomes(requests.Counts{Total: 100, Refused: refused}); got != want {
			t.Errorf("%d of 100 are told as %q", refused, got)
		}
	}
	if got := TellOutcomes(requests.Counts{Total: 100, Redirected: 20}); got != "0% failed, 20% 3xx" {
		t.Errorf("20 redirects of 100 are told as %q", got)
	}
}

func TestManyRefusedOrHangingRequestsAreSuspectIfTheTimeBeforeWasNotSeen(t *testing.T) {
	missing, hanging, icon := answers(120, "GET /cart", 404), answers(120, "GET /cart", 499), answers(6, "GET /favicon.ico", 404)
	served := answers(120, "GET /orders/#", 200)
	for name, c := range map[string]struct {
		story
		want Signal
	}{
		"half are refused":       {story{new: []voice{served, missing}, unseen: true}, ClientErrors},
		"half hang":              {story{new: []voice{served, hanging}, unseen: true}, Hangs},
		"a few are refused":      {story{new: []voice{served, icon}, unseen: true}, ""},
		"the old pods had them":  {story{old: []voice{served, missing}, new: []voice{served, missing}}, ""},
		"a caller had them, too": {story{new: []voice{served, missing}, proxy: []voice{served, missing}, unseen: true}, ""},
	} {
		for _, seen := range c.watch(0)[8:] {
			if got := cmp.Or(seen.Failure, &Failure{Doubt: NoOldSide}); got.Signal != c.want || got.Doubt != NoOldSide {
				t.Fatalf("%s: %+v", name, got)
			}
		}
	}
}

func TestRedirectsOfNearlyAllAreSuspectIfTheTimeBeforeWasNotSeen(t *testing.T) {
	moved := answers(120, "GET /cart", 301)
	for name, c := range map[string]struct {
		story
		want Doubt
	}{
		"all are redirected":    {story{new: []voice{moved}, unseen: true}, MayBeMeant},
		"half are":              {story{new: []voice{answers(120, "GET /orders/#", 200), moved}, unseen: true}, "none"},
		"all were before, too":  {story{old: []voice{moved}, new: []voice{moved}}, "none"},
		"a caller saw that too": {story{new: []voice{moved}, proxy: []voice{moved}, unseen: true}, "none"},
	} {
		seen := c.watch(0)
		if got := cmp.Or(seen[len(seen)-1].Failure, &Failure{Doubt: "none"}); got.Doubt != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestSpeedIsComparedOnlyWithDurationsFromBothSides(t *testing.T) {
	for name, c := range map[string]struct {
		story
		want bool
	}{
		"both":              {story{old: []voice{takes("40ms")}, new: []voice{takes("45ms")}}, true},
		"no time before":    {story{new: []voice{takes("3s")}, unseen: true}, false},
		"no longer logged":  {story{old: []voice{takes("40ms")}, new: []voice{answers(60, "GET /orders/#", 200)}}, false},
		"only newly logged": {story{old: []voice{answers(60, "GET /orders/#", 200)}, new: []voice{takes("3s")}}, false},
	} {
		if seen := c.watch(0); seen[len(seen)-1].SpeedCompared != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}
