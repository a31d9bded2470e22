package recording

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/mask"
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
