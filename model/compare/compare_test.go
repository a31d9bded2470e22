package compare

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/requests"
)

// release is when the new pods start. The old ones are an hour older, and go 10 seconds after it.
var release = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

const seeds uint64 = 2

// A voice is a line that pods log at random times. # in it stands for a number.
type voice struct {
	text    string
	aMinute float64
	// from and until count from the release; zero is no bound.
	from, until time.Duration
	// pods is how many log it; zero is all.
	pods int
	// burst logs the minute's lines at once.
	burst bool
}

func says(aMinute float64, text string) voice { return voice{text: text, aMinute: aMinute} }

func (v voice) between(from, until time.Duration) voice {
	v.from, v.until = from, until
	return v
}

func (v voice) in(pods int) voice {
	v.pods = pods
	return v
}

type story struct {
	old, new []voice
	// proxy is the log of one pod that calls them, and that was there before.
	proxy []voice
	// paused keeps the old pods. unseen leaves them unread.
	paused, unseen bool
	oldFailedSince time.Time
}

const storyLength = 3 * time.Minute

func logOf(random *rand.Rand, voices []voice, pod int, from time.Duration) (lines []logs.Line) {
	for _, v := range voices {
		for at := from; at < storyLength; {
			repeat := 1
			if v.burst {
				at, repeat = at+time.Minute, int(v.aMinute)
			} else {
				at += time.Duration(random.ExpFloat64() / v.aMinute * float64(time.Minute))
			}
			if v.from != 0 && at < v.from || v.until != 0 && at > v.until || v.pods != 0 && pod >= v.pods {
				continue
			}
			for range repeat {
				for text := range strings.SplitSeq(strings.ReplaceAll(v.text, "#", fmt.Sprint(random.IntN(9999))),
					"\n") {
					lines = append(lines, logs.Line{Time: release.Add(at), Text: text})
				}
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b logs.Line) int { return a.Time.Compare(b.Time) })
	return lines
}

// tail reads as the sampler does: from a time, and no more than the last 300 lines.
func tail(log []logs.Line, from, to time.Time) logs.Sample {
	index := func(t time.Time) int {
		i, _ := slices.BinarySearchFunc(log, t, func(line logs.Line, t time.Time) int { return line.Time.Compare(t) })
		return i
	}
	lines := log[index(from):index(to)]
	partial := len(lines) > 300
	if partial {
		lines = lines[len(lines)-300:]
		from = lines[0].Time
	}
	sample := logs.NewSample(lines, from, to)
	sample.Partial = partial
	return sample
}

// watch returns a comparison for every 5 seconds after the release.
func (s story) watch(seed uint64) (seen []Comparison) {
	random := rand.New(rand.NewPCG(seed, 1))
	old, fresh := Revision{Name: "old", Pods: 3}, Revision{Name: "new", Pods: 3}
	written, read := map[string][]logs.Line{}, map[string]time.Time{}
	for i := range 3 {
		a, b := fmt.Sprint("old-", i), fmt.Sprint("new-", i)
		old.Sampled = append(old.Sampled, Pod{UID: a, Name: a, Started: release.Add(-time.Hour)})
		fresh.Sampled = append(fresh.Sampled, Pod{UID: b, Name: b, Started: release})
		written[a], read[a] = logOf(random, s.old, i, -3*time.Minute), release.Add(-3*time.Minute)
		written[b], read[b] = logOf(random, s.new, i, 0), release
	}
	var history, proxy History
	in := Input{New: "new", Began: release, OldFailedSince: s.oldFailedSince}
	if !s.unseen {
		in.Old, in.Sound = "old", "old"
	}
	written["proxy"], read["proxy"] = logOf(random, s.proxy, 0, -3*time.Minute), release.Add(-3*time.Minute)
	in.Callers = []Caller{{Name: "web", Revision: "web", History: &proxy, Reaches: func(requests.Key) (bool, bool) { return true, true }}}
	for at := 2 * time.Second; at < storyLength; at += 5 * time.Second {
		now, live := release.Add(at), []Revision{fresh}
		if !s.unseen && (s.paused || at < 30*time.Second) {
			live = append(live, old)
		}
		for i := range old.Sampled {
			if !s.paused && at > 10*time.Second {
				old.Sampled[i].Left = release.Add(10 * time.Second)
			}
		}
		history.Observe(live)
		for _, r := range live {
			for _, p := range r.Sampled {
				history.AddSample(Source{r.Name, p.UID, "app"}, tail(written[p.UID], read[p.UID], now))
				read[p.UID] = now.Truncate(logs.SlotLength)
			}
		}
		proxy.AddSample(Source{"web", "proxy", "app"}, tail(written["proxy"], read["proxy"], now))
		read["proxy"], in.Now = now.Truncate(logs.SlotLength), now
		seen = append(seen, history.Compare(in))
		in.Proven = seen[len(seen)-1].Failure
	}
	return seen
}

var (
	served    = says(120, `10.0.0.# - - [01/Mar/2026:12:00:00 +0000] "GET /orders/# HTTP/1.1" 200 # "-" "curl"`)
	failing   = says(60, `10.0.0.# - - [01/Mar/2026:12:00:00 +0000] "GET /orders/# HTTP/1.1" 500 # "-" "curl"`)
	working   = says(120, `level=info msg="order saved" id=#`)
	broken    = says(40, `level=error msg="cannot save order" id=# err="relation orders does not exist"`)
	longKnown = says(30, `level=error msg="cache lookup timed out" key=#`)
)

const python = "Traceback (most recent call last):\n  File \"a.py\", line #\n    x = y[k]\nKeyError: 'price'"

func answers(aMinute float64, route string, status int) voice {
	return says(aMinute, fmt.Sprintf(`10.0.0.1 - - [01/Mar/2026:12:00:00 +0000] "%s HTTP/1.1" %d 5 "-" "curl"`, route, status))
}

func takes(duration string) voice {
	return says(30, "level=info method=GET path=/orders/# status=200 duration="+duration)
}

func times(factor float64, voices ...voice) []voice {
	for i := range voices {
		voices[i].aMinute *= factor
	}
	return voices
}

func TestInnocentReleasesAreNeverCalledBroken(t *testing.T) {
	s := time.Second
	burst := voice{text: "ERROR report # is late", aMinute: 40, burst: true}
	for name, story := range map[string]story{
		"errors that the old pods had too": {old: []voice{working, broken}, new: []voice{working, broken}},
		"bursts that they had too":         {old: []voice{working, burst}, new: []voice{working, burst}},
		"start-up noise":                   {old: []voice{working}, new: []voice{working, broken.between(0, 40*s)}},
		"a slow warm-up": {
			old: []voice{working}, new: []voice{working, says(60, "ERROR index is not ready").between(0, 85*s)},
		},
		"a level that was not understood": {
			old: []voice{says(30, "<3> shop: duplicate order #")}, new: []voice{says(30, "ERROR duplicate order #")},
		},
		"more traffic in other words": {
			old: []voice{says(120, "INFO stored #"), longKnown}, new: times(15, working, longKnown),
		},
		"one noisy pod":    {old: []voice{working}, new: []voice{working, times(10, broken)[0].in(1)}},
		"a short outage":   {old: []voice{working}, new: []voice{working, broken.between(70*s, 80*s)}},
		"a rare new error": {old: []voice{working}, new: []voice{working, says(2, "ERROR no telemetry")}},
		"more traffic":     {old: []voice{working, longKnown}, new: times(15, working, longKnown)},
		"more requests": {
			old: []voice{served, times(0.2, failing)[0]}, new: times(12, served, times(0.2, failing)[0]),
		},
		"404s": {old: []voice{served}, new: []voice{
			served, says(300, `"GET /error/# HTTP/1.1" 404 0`), says(60, `level=error msg="no route" status=404`),
			says(60, `2026/03/01 12:00:00 [error] 7#7: *# open() "/www/#.php" failed (2: No such file or directory)`),
		}},
		"clients that leave early":   {proxy: []voice{served, answers(20, "GET /orders/#", 499)}},
		"a long poll":                {proxy: []voice{served, answers(30, "GET /events", 499)}},
		"a new long poll":            {proxy: []voice{served, answers(30, "GET /events", 499).between(s, 0)}},
		"timeouts while it warms up": {proxy: []voice{served, answers(120, "GET /orders/#", 499).between(s, 50*s)}},
		"the word error in ordinary lines": {old: []voice{working}, new: []voice{
			says(60, "INFO batch # done, error: none, failed to match: 0"), says(60, "error rate is 0.#%"),
			says(60, `{"data":{"level":"error"},"level":"info","msg":"stored an ERROR report"}`),
			says(60, "checked # files, 0 errors"), says(60, "sync done errors=0 failed=0"),
		}},
		"a chattier level": {old: []voice{longKnown}, new: []voice{
			longKnown, working, says(600, "DEBUG probing failed: error #\njava.io.IOException: closed\n\tat a.B.c(B.java:1)"),
		}},
		"new warnings": {old: []voice{working}, new: []voice{working, says(200, "WARN failed to use the old API")}},
		"a changed format": {
			old: []voice{says(120, "order saved #"), says(30, "cache lookup timed out for #")},
			new: []voice{working, says(30, `{"level":"error","msg":"cache lookup timed out","key":#}`)},
		},
		"a warning that is now an error": {old: []voice{says(30, "WARN cache lookup timed out")},
			new: []voice{longKnown}},
		"the same errors in other words": {old: []voice{working, longKnown}, new: []voice{working, broken}},
		"an access log that is now JSON": {old: []voice{served, failing}, new: []voice{
			says(120, `{"level":"info","msg":"done","status":200}`), says(60,
				`{"level":"error","msg":"done","status":500}`),
		}},
		"an access log that is new": {old: []voice{working}, new: []voice{working, served, failing}},
		"an outage that hits both sides": {
			old: []voice{working, broken.between(80*s, 0)}, new: []voice{working, broken.between(80*s, 0)},
			paused: true,
		},
		"no old side":                         {new: []voice{working, broken, served, times(0.2, failing)[0]}, unseen: true},
		"a new error beside working requests": {old: []voice{served}, new: []voice{served, broken, says(40, python)}},
		"a tracer that cannot export": {
			old: []voice{working}, new: []voice{working, says(60, "ERROR failed to export spans\n"+python)},
		},
		"exceptions that the old pods had too": {old: []voice{working, says(40, python)}, new: []voice{working, says(40, python)}},
		"a route that has long failed":         {old: []voice{served, answers(20, "GET /legacy", 500)}, new: []voice{served, answers(20, "GET /legacy", 500)}},
		"a route that a proxy knows to have long failed": {
			new: []voice{served, answers(20, "GET /legacy", 500)}, proxy: []voice{served, answers(60, "GET /legacy", 500)}, unseen: true,
		},
		"500s while each pod starts": {old: []voice{served}, new: []voice{served, failing.between(0, 18*s)}},
		"503s for a minute":          {old: []voice{served}, new: []voice{served, answers(200, "GET /orders/#", 503).between(0, 70*s)}},
		"a stray 500":                {old: []voice{served}, new: []voice{served, times(0.02, failing)[0]}},
		"one pod that fails requests": {
			old: []voice{served}, new: []voice{served, times(2, failing)[0].in(1)},
			proxy: []voice{times(3, served)[0], times(2, failing)[0].between(s, 0)},
		},
		"a failing probe": {old: []voice{served}, new: []voice{served, says(30, `"GET /ready HTTP/1.1" 500 0 "-" "kube-probe/1.34"`)}},
		"calls of its own that fail": {
			old: []voice{served}, new: []voice{served, says(60, `INFO httpx: HTTP Request: GET http://ads/x "HTTP/1.1 500 Internal Server Error"`)},
		},
		"a log of failed requests alone": {new: []voice{working, says(20, `level=error msg="call failed" status=502`)}, unseen: true},
		"a cold cache":                   {old: []voice{takes("20ms")}, new: []voice{takes("900ms").between(0, 50*s), takes("20ms").between(50*s, 0)}},
		"twice as slow":                  {old: []voice{takes("400ms")}, new: []voice{takes("800ms")}},
		"slower, still fast":             {old: []voice{takes("2ms")}, new: []voice{takes("150ms")}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range seeds {
				for i, comparison := range story.watch(seed) {
					if comparison.Failure.Strong() {
						t.Fatalf("seed %d, after %ds: %+v", seed, 5*i, *comparison.Failure)
					}
				}
			}
		})
	}
}

func TestBrokenReleasesAreFoundAndStayFound(t *testing.T) {
	java := "12:00:00 ERROR [main] a.Api - request failed\na.AppException: no\n\tat a.B.c(B.java:1)\n" +
		"Caused by: a.SQLException: no column tax\n\t... 3 more"
	for name, c := range map[string]struct {
		story
		signal Signal
		quotes string
	}{
		"new errors":         {story{old: []voice{working}, new: []voice{working, broken}}, Errors, "relation orders"},
		"old pods were mute": {story{new: []voice{broken}}, Errors, "relation orders"},
		"paused":             {story{old: []voice{working}, new: []voice{broken}, paused: true}, Errors, "relation"},
		"two pods of three":  {story{old: []voice{working}, new: []voice{working, broken.in(2)}}, Errors, "relation"},
		"beside old errors": {
			story{old: []voice{working, longKnown}, new: []voice{working, longKnown, times(2, broken)[0]}}, Errors,
			"relation",
		},
		"a rare error that is now common": {
			story{old: []voice{working, times(0.03, broken)[0]}, new: times(2, working, broken, broken)[1:]}, Errors,
			"relation",
		},
		"old pods were loud as they left": {
			story{old: []voice{working, times(20, broken)[0].between(10*time.Second, 0)}, new: []voice{broken}},
			Errors, "relation",
		},
		"an ordinary line turned failure": {
			story{old: []voice{says(60, "saving the order #")}, new: []voice{says(60,
				"error saving the order #: disk full")}},
			Errors, "disk full",
		},
		"exceptions, with no old side": {story{new: []voice{working, says(40, python)}, unseen: true}, Errors, "KeyError"},
		"refused logins, with no old side": {
			story{new: []voice{says(20, `FATAL: password authentication failed for user "shop"`)}, unseen: true}, Errors, "password",
		},
		"killed workers": {story{old: []voice{served}, new: []voice{served, says(8, "[CRITICAL] WORKER TIMEOUT (pid:#)")}}, Errors, "WORKER"},
		"an exception in old noise": {
			story{old: []voice{working, times(10, longKnown)[0]}, new: []voice{times(10, longKnown)[0], says(20, python)}}, Errors, "KeyError",
		},
		"Python": {story{old: []voice{working}, new: []voice{working, says(40, python)}}, Errors,
			"KeyError: 'price'"},
		"Java":         {story{old: []voice{working}, new: []voice{working, says(40, java)}}, Errors, "no column tax"},
		"in a torrent": {story{old: times(50, working), new: times(50, working, broken)}, Errors, "relation orders"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range seeds {
				for i, comparison := range c.watch(seed) {
					f, after := comparison.Failure, time.Duration(i)*5*time.Second
					if after < requestsWarmUp && f.Strong() {
						t.Fatalf("seed %d: strong after only %s", seed, after)
					}
					if after >= 70*time.Second && (!f.Strong() || f.Signal != c.signal ||
						!strings.Contains(f.Example, c.quotes)) {
						t.Fatalf("seed %d, after %s: %+v", seed, after, f)
					}
				}
			}
		})
	}
}

func TestWeakEvidenceSaysWhatItLacks(t *testing.T) {
	for _, c := range []struct {
		story
		after int
		want  Doubt
	}{
		{story{new: []voice{broken}, unseen: true}, 20, NoOldSide},
		{story{old: []voice{working}, new: []voice{broken}}, 20, TooEarly},
		{story{old: []voice{working}, new: []voice{broken.in(1)}}, 120, FewPods},
		{story{old: times(10, working), new: []voice{times(10, working)[0], times(0.4, broken)[0]}}, 120, TooRare},
		{story{old: []voice{working}, new: []voice{served, failing}}, 120, NoOldSide},
		{story{old: []voice{working, longKnown}, new: []voice{working, broken}}, 120, OldUnclear},
		{story{old: []voice{served}, new: []voice{served, broken}}, 120, RequestsWork},
		{story{old: []voice{served, failing}, new: []voice{served, failing}}, 120, AsBefore},
	} {
		if f := c.watch(1)[c.after/5].Failure; f == nil || f.Doubt != c.want {
			t.Errorf("want %s, got %+v", c.want, f)
		}
	}
}

func TestErrorsThatHaveStoppedAreNoFailure(t *testing.T) {
	seen := story{old: []voice{working}, new: []voice{working, broken.between(0, 90*time.Second)}}.watch(1)
	if !seen[85/5].Failure.Strong() || seen[120/5].Failure != nil {
		t.Errorf("during: %+v, after: %+v", seen[85/5].Failure, seen[120/5].Failure)
	}
}

func TestRatesAndPatterns(t *testing.T) {
	seen := story{old: times(50, working, longKnown), new: times(50, working, longKnown, broken)}.watch(1)
	last := seen[len(seen)-1]
	near := func(got, want float64) bool { return got > 0.85*want && got < 1.15*want }
	if !last.New.Partial || !near(last.Old.Errors.Value, 1500) || !near(last.New.Errors.Value, 3500) {
		t.Errorf("errors a minute: %v and %v", last.Old.Errors, last.New.Errors)
	}
	if !last.Old.Until.Equal(release.Add(10*time.Second)) || len(last.New.Errors.Series) != SeriesLength {
		t.Errorf("sides: %+v\n%+v", last.Old, last.New)
	}
	if p := last.Patterns; len(p) != 2 || p[0].OldLines != 0 || !near(p[0].NewRate, 2000) || !near(p[1].OldRate, 1500) {
		t.Errorf("patterns: %+v", p)
	}
}

func TestReadingAStretchAgainChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 1))
	log, now := logOf(random, []voice{broken}, 0, 0), release.Add(storyLength)
	var once, often History
	for _, h := range []*History{&once, &often} {
		h.Observe([]Revision{{Name: "new", Sampled: []Pod{{UID: "a"}}}})
		h.AddSample(Source{"new", "a", "app"}, tail(log, release, now))
	}
	for range 50 {
		from := release.Add(time.Duration(random.Int64N(int64(storyLength))))
		to := from.Add(time.Duration(random.Int64N(int64(now.Sub(from)))))
		often.AddSample(Source{"new", "a", "app"}, tail(log, from, to))
	}
	in := Input{New: "new", Now: now}
	if a, b := once.Compare(in).New, often.Compare(in).New; !reflect.DeepEqual(a, b) || a.Errors.Value == 0 {
		t.Errorf("once: %+v\noften: %+v", a, b)
	}
}

func TestAHistoryIsBounded(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	var h History
	for i := range 3000 {
		now := release.Add(time.Duration(i) * logs.SlotLength)
		source := Source{fmt.Sprint(i / 300), fmt.Sprint(min(i%300/10, 12)), "app"}
		word := strings.Map(func(rune) rune { return 'a' + random.Int32N(26) }, "........")
		h.Observe([]Revision{{Name: source.Revision, Sampled: []Pod{{UID: source.PodUID}}}})
		h.AddSample(source, logs.NewSample([]logs.Line{{Time: now, Text: "ERROR " + word}}, now,
			now.Add(logs.SlotLength)))
		h.AddReading(source, Reading{Time: now})
	}
	last := h.find("9")
	p := last.pod("12")
	if len(h.revisions) > keptRevisions || len(last.pods) > keptPods || len(p.readings["app"]) > keptReadings ||
		len(p.streams["app"].slots) > int(Window/logs.SlotLength) ||
		len(h.topics.all) > maxTopics || len(h.topics.byTemplate) > maxTemplates {
		t.Errorf("it has grown: %d revisions, %d pods, %d topics", len(h.revisions), len(last.pods), len(h.topics.all))
	}
}

func TestOnlyMemoryThatKeepsClimbingIsAClimb(t *testing.T) {
	const mebi = 1 << 20
	for name, c := range map[string]struct {
		// mebibytes are read every 15 seconds, against a limit of 200.
		mebibytes []int64
		old       int64
		want      time.Duration
	}{
		"a leak":                  {[]int64{5, 50, 60, 70, 80, 90, 100}, 50, 150 * time.Second},
		"a leak in steps":         {[]int64{5, 50, 50, 70, 70, 90, 90, 110}, 50, 135 * time.Second},
		"too soon to tell":        {[]int64{5, 50, 60, 70}, 50, 0},
		"a cache that has filled": {[]int64{5, 50, 70, 90, 110, 130, 130, 130}, 50, 0},
		"a cache that slows":      {[]int64{5, 50, 80, 100, 112, 120, 125}, 50, 0},
		"below the old pods":      {[]int64{5, 50, 60, 70, 80, 90, 100}, 150, 0},
		"a heap being collected":  {[]int64{5, 50, 80, 110, 70, 100, 130}, 50, 0},
		"one jump":                {[]int64{5, 50, 50, 50, 50, 50, 120}, 50, 0},
		"a slow drift":            {[]int64{5, 50, 50, 51, 51, 52, 52}, 40, 0},
	} {
		var h History
		limits := map[string]int64{"app": 200 * mebi}
		h.Observe([]Revision{{Name: "new", Sampled: []Pod{{UID: "a", Started: release, MemoryLimits: limits}}}})
		h.AddReading(Source{"old", "b", "app"}, Reading{Time: release, Memory: c.old * mebi})
		var now time.Time
		for i, amount := range c.mebibytes {
			now = release.Add(time.Duration(i) * 15 * time.Second)
			h.AddReading(Source{"new", "a", "app"}, Reading{Time: now, Memory: amount * mebi})
		}
		climb := h.Compare(Input{Old: "old", Sound: "old", New: "new", Now: now}).Climb
		if (climb != nil) != (c.want != 0) || climb != nil && climb.Left != c.want {
			t.Errorf("%s: %+v", name, climb)
		}
	}
}
