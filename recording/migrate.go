package recording

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/requests"
	"github.com/rolltop/rolltop/store"
)

// This file is all that knows of older recordings. Kinds and fields are added without a new format version, so each
// step goes by what a file lacks, and leaves alone what is there.

// migrateHeader moves version 1's single context into the list.
func migrateHeader(h header) header {
	if h.Version == 1 {
		h.Contexts = []string{h.Context}
	}
	return h
}

// migrate returns the changes that this rolltop would have recorded in place of one that was just read.
func (p *place) migrate(change store.Change) []store.Change {
	if change.Query == nil || change.Answer == nil {
		return []store.Change{change}
	}
	switch query := *change.Query; {
	case query.Source == model.IndexWatch && query.Kind == model.Deployment:
		return append(p.absentCustomKinds(query), change)
	case query.Source == model.LogSample && change.Answer.Sample != nil:
		answer := *change.Answer
		answer.Sample = new(withRequests(*answer.Sample))
		change.Answer = &answer
	case query.Source.IsLog() && isKubeletsComplaint(*change.Answer):
		change.Answer = &model.Answer{Status: model.Absent, Version: change.Answer.Version}
	case query.Source == model.RecentLog:
		change.Answer = new(p.withLastLogged(query, *change.Answer))
	}
	return []store.Change{change}
}

// absentCustomKinds says that there are no Argo Rollouts or the like where Deployments were listed, since the
// recorder may not have known those kinds. If it did, the real answer replaces this one.
func (p *place) absentCustomKinds(deployments model.Query) (changes []store.Change) {
	for _, kind := range kinds.Workloads() {
		query := deployments
		query.Kind = kind
		if kinds.Of(kind).Optional && p.store.Answer(query).Status == model.NotRecorded {
			changes = append(changes, store.Change{Query: &query, Answer: &model.Answer{Status: model.Absent}})
		}
	}
	return changes
}

// withLastLogged dates a log that has no time by when its lines were first read. Only a log that counts towards an
// end, such as "3 of 8", is dated: of any other, the lines do not show whether it had stopped long before.
func (p *place) withLastLogged(query model.Query, log model.Answer) model.Answer {
	if !log.LastLogged.IsZero() {
		return log
	}
	lines := mask.Strings(new(mask.Log).Mask(log.Lines, nil)) // the store has yet to see them
	if logs.ReadProgress(lines) != logs.Counting {
		return log
	}
	log.LastLogged = p.now
	if earlier := p.store.Answer(query); slices.Equal(earlier.Log(), lines) {
		log.LastLogged = earlier.LastLogged
	}
	return log
}

var methodAndPath = regexp.MustCompile(`\b([A-Z]+) (/\S*)`)

// withRequests counts a sample's requests from its patterns, which have the class of each status and mostly the route.
func withRequests(sample logs.Sample) logs.Sample {
	if len(sample.Requests) > 0 {
		return sample
	}
	at := map[requests.Route]int{}
	for _, pattern := range sample.Patterns {
		if pattern.StatusClass == 0 {
			continue
		}
		route := requests.Unnamed
		if found := methodAndPath.FindStringSubmatch(pattern.Example); found != nil {
			route = requests.RouteOf(found[1], found[2])
		}
		if _, isKnown := at[route]; !isKnown {
			at[route] = len(sample.Requests)
			sample.Requests = append(sample.Requests, requests.Series{Key: requests.Key{Route: route}, Slots: map[int64]requests.Counts{}})
		}
		slots := sample.Requests[at[route]].Slots
		for slot, count := range pattern.Counts {
			slots[slot] = slots[slot].Plus(requests.WithStatus(100*pattern.StatusClass, count))
		}
	}
	return sample
}

// isKubeletsComplaint finds the kubelet's word that it cannot open a log, which was once taken for the log itself.
func isKubeletsComplaint(log model.Answer) bool {
	return len(log.Lines) == 1 && strings.Contains(mask.Strings(new(mask.Log).Mask(log.Lines, nil))[0], `"/var/log/pods/`)
}
