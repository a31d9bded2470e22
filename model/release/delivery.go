package release

import (
	"regexp"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
)

const (
	// mostSources bounds the requests, of which each release takes one. Trouble comes first, and then the latest.
	mostSources = 10
	// sourceMatters is how long after a good deploy its commit is worth a request.
	sourceMatters = time.Hour
)

// readSources gives releases the Git revision that their Application or Kustomization has deployed.
func readSources(releases []*model.Release, in Input) {
	read := 0
	for _, r := range releases {
		tool, hasTool := deployers.Of(r.Owner)
		ofInterest := len(in.Asked) > 0 || r.State != model.Complete || in.Now.Sub(r.Since) < sourceMatters
		if hasTool && ofInterest && read < mostSources && readSource(r, tool, in.Answers) {
			read++
		}
	}
}

// readSource reports whether it has cost a request.
func readSource(r *model.Release, tool deployers.Tool, answers model.Answers) (asked bool) {
	find := deployers.Finder(func(need model.Need) model.Answer {
		answer := answers.Answer(need.Query)
		r.Needs = append(r.Needs, need)
		r.Provisional = answer.Status == model.Pending
		asked = true
		return answer
	})
	r.Source = shortenCommits(tool.Source(r.Owner, find))
	return asked
}

var fullHash = regexp.MustCompile(`(sha\d+:)?[0-9a-f]{40,}`)

func shortenCommits(revision string) string {
	const short = 7
	return fullHash.ReplaceAllStringFunc(revision, func(hash string) string {
		return hash[strings.Index(hash, ":")+1:][:short]
	})
}
