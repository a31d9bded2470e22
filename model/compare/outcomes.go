package compare

import (
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model/requests"
	"github.com/rolltop/rolltop/model/text"
)

// An Outcome is one way in which a request can go wrong, by its status.
type Outcome struct {
	Signal Signal
	// Label follows a share, as in "25% failed". Does and Do follow one route and several requests.
	Label, Does, Do string
	count           func(requests.Counts) int
}

var (
	failed     = Outcome{ServerErrors, "failed", "fails", "fail", func(c requests.Counts) int { return c.Failed }}
	refused    = Outcome{ClientErrors, "4xx", "gets a 4xx", "get a 4xx", func(c requests.Counts) int { return c.Refused }}
	unanswered = Outcome{Hangs, "hung", "gets no answer", "get no answer", func(c requests.Counts) int { return c.Unanswered }}
	redirected = Outcome{Redirects, "3xx", "is redirected", "are redirected", func(c requests.Counts) int { return c.Redirected }}
)

// Outcomes has the gravest first.
var Outcomes = []Outcome{failed, refused, unanswered, redirected}

// Outcome is the one to show beside a failure, which may be nil. Unless that is about another, it is failed requests.
func (f *Failure) Outcome() Outcome {
	return Outcomes[max(0, slices.IndexFunc(Outcomes, func(o Outcome) bool { return f != nil && o.Signal == f.Signal }))]
}

// ShareOf is zero if there are no requests.
func (o Outcome) ShareOf(c requests.Counts) float64 {
	return float64(o.count(c)) / float64(max(c.Total, 1))
}

// TellOutcomes gives "0% failed", or "0% failed, 40% 4xx" where that alone would pass many requests for answered.
func TellOutcomes(c requests.Counts) string {
	var told []string
	for _, o := range Outcomes {
		if o.Signal == ServerErrors || o.ShareOf(c) >= notableShare {
			told = append(told, text.Percent(o.ShareOf(c))+" "+o.Label)
		}
	}
	return strings.Join(told, ", ")
}

func (o Outcome) among(c requests.Counts) (bad, exposure int) { return o.count(c), c.Total }
