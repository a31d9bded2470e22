package compare

import (
	"slices"

	"github.com/rolltop/rolltop/model/logs"
)

const (
	// Beyond this many topics, lines are counted as unnamed. Half are kept for warnings and errors.
	maxTopics    = 400
	maxTemplates = 2000
)

// A topic is the messages that say much the same, at whatever level and in whatever format. So a release that only
// changes how it logs brings no new ones.
type topic struct {
	words []string
	// troubled says that its first message told of a failure.
	troubled bool
}

type topics struct {
	all        []*topic
	byTemplate map[string]*topic
}

// unnamed is the topic of the lines whose text was not kept.
var unnamed = &topic{}

func (t *topics) of(pattern logs.Pattern) *topic {
	if pattern.Example == "" {
		return unnamed
	}
	template := logs.Template(pattern.Example)
	if known := t.byTemplate[template]; known != nil {
		return known
	}
	if t.byTemplate == nil || len(t.byTemplate) >= maxTemplates {
		t.byTemplate = map[string]*topic{}
	}
	found := &topic{logs.Words(template), pattern.Level.Troubled() || logs.Trouble(template) > 1}
	switch i := slices.IndexFunc(t.all, found.alike); {
	case i >= 0:
		found = t.all[i]
	case len(t.all) < maxTopics/2 || found.troubled && len(t.all) < maxTopics:
		t.all = append(t.all, found)
	default:
		found = unnamed
	}
	t.byTemplate[template] = found
	return found
}

// alike is strict between a failure and an ordinary line: "saving order" is not "error saving order".
func (t *topic) alike(other *topic) bool {
	if t.troubled != other.troubled {
		return slices.Equal(t.words, other.words)
	}
	shared := 0
	for _, word := range t.words {
		if _, found := slices.BinarySearch(other.words, word); found {
			shared++
		}
	}
	fewer, more := min(len(t.words), len(other.words)), max(len(t.words), len(other.words))
	const enoughWords = 3
	oneContainsOther := shared == fewer && fewer >= enoughWords && 3*fewer >= more
	return oneContainsOther || 4*shared >= 3*more
}
