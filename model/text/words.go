package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

const day = 24 * time.Hour

// Age gives a duration in its largest unit: 45s, 6m, 3d.
func Age(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/day)
}

// Span gives a duration in up to two units: 3m 52s, 2h.
func Span(d time.Duration) string {
	switch {
	case d > time.Minute && d < time.Hour && d%time.Minute >= time.Second:
		return Age(d) + " " + Age(d%time.Minute)
	case d > time.Hour && d < 2*day && d%time.Hour >= time.Minute:
		return Age(d) + " " + Age(d%time.Hour)
	}
	return Age(d)
}

// Count gives "1 pod" or "3 pods".
func Count[N int | int32](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins up to limit items as a sentence does, and counts the rest.
func List(items []string, limit int) string {
	switch {
	case len(items) > limit:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
	case len(items) > 1:
		return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
	}
	return strings.Join(items, "")
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), separator)
}

// Capital starts a sentence that begins with an ASCII word.
func Capital(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// Nearest returns up to three candidates that could be what was meant by typed, the likeliest first.
func Nearest(typed string, candidates []string) []string {
	typed = strings.ToLower(typed)
	distance := func(s string) int { return levenshtein.ComputeDistance(typed, strings.ToLower(s)) }
	var near []string
	for _, candidate := range candidates {
		if distance(candidate) <= max(2, len(typed)/3) || strings.Contains(strings.ToLower(candidate), typed) {
			near = append(near, candidate)
		}
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(distance(a)-distance(b), cmp.Compare(a, b)) })
	near = slices.Compact(near)
	return near[:min(3, len(near))]
}

// Latency gives how long a request took, to two digits: "41 ms", "1.3 s".
func Latency(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < 100*time.Millisecond:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 995*time.Millisecond:
		return fmt.Sprintf("%d ms", d.Round(10*time.Millisecond).Milliseconds())
	}
	return Amount(d.Seconds()) + " s"
}
