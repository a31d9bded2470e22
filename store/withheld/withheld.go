// Package withheld takes the text of logs out of a snapshot that has been judged by them.
package withheld

import (
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/store"
)

// Two marks stand for log text, so that recovery can still tell the error of a fault from any other.
const (
	faultsError = "[withheld]"
	otherText   = "[not shown]"
)

// Remove changes a snapshot that has not been published. What it shares with the store is copied first.
func Remove(s *store.Snapshot) {
	s.NoLogText = true
	copies := map[*model.Verdict]*model.Verdict{}
	copyOf := func(v *model.Verdict) *model.Verdict {
		if copies[v] == nil {
			copies[v] = verdict(*v)
		}
		return copies[v]
	}
	s.Verdicts = each(s.Verdicts, copyOf)
	s.Releases = each(s.Releases, func(original *model.Release) *model.Release {
		r := *original
		r.Members, r.Changed = each(r.Members, copyOf), each(r.Changed, copyOf)
		r.Causes = each(r.Causes, func(c model.ReleaseCause) model.ReleaseCause {
			return model.ReleaseCause{Cause: cause(c.Cause), Members: each(c.Members, copyOf)}
		})
		for _, member := range original.Members {
			r.Notes = withoutQuote(r.Notes, member.Comparison)
		}
		return &r
	})
}

func verdict(v model.Verdict) *model.Verdict {
	v.Causes, v.DeployCauses = each(v.Causes, cause), each(v.DeployCauses, cause)
	v.Notes = withoutQuote(v.Notes, v.Comparison)
	faults := v.Faults
	if v.Comparison != nil {
		v.Comparison = new(*v.Comparison)
		v.Comparison.Comparison = comparison(v.Comparison.Comparison, faults)
	}
	v.Rollout = new(*v.Rollout)
	v.Faults = each(faults, func(fault model.Fault) model.Fault {
		fault.Causes = each(fault.Causes, cause)
		if fault.Comparison != nil {
			fault.Comparison = new(comparison(*fault.Comparison, faults))
		}
		return fault
	})
	return &v
}

// cause loses its evidence too, which may quote further lines.
func cause(c model.Cause) model.Cause {
	if c.Evidence = nil; c.Log != "" {
		c.Log = faultsError
	}
	for _, quote := range c.LogQuotes {
		c.Summary = strings.ReplaceAll(c.Summary, quote, otherText)
	}
	return c
}

func comparison(c compare.Comparison, faults []model.Fault) compare.Comparison {
	markOf := func(example string) string {
		switch {
		case example == "":
			return ""
		case advice.WasLogged(faults, example):
			return faultsError
		}
		return otherText
	}
	c.Patterns = slices.Clone(c.Patterns)
	for i := range c.Patterns {
		c.Patterns[i].Example = markOf(c.Patterns[i].Example)
	}
	if c.Failure != nil {
		c.Failure = new(*c.Failure)
		c.Failure.Example, c.Failure.Trace, c.Failure.OtherErrors = markOf(c.Failure.Example), nil, nil
	}
	return c
}

func withoutQuote(notes []string, c *model.Comparison) []string {
	if c == nil || c.Failure == nil || c.Failure.Example == "" {
		return notes
	}
	quote := diagnose.Quote(c.Failure.Level.Label(c.Failure.Example))
	return each(notes, func(note string) string { return strings.ReplaceAll(note, quote, otherText) })
}

func each[T any](items []T, change func(T) T) []T {
	changed := slices.Clone(items)
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}
