package compare

import (
	"regexp"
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
type topic int

// unnamed is the topic of the lines whose text was not kept. The others count from one.
const unnamed topic = 0

// A wording is the first message of a topic.
type wording struct {
	words []string
	// troubled says that it tells of a failure.
	troubled bool
	// exception is the class of the last one that it names, if any.
	exception string
}

var exceptionClass = regexp.MustCompile(`\b[A-Z]\w*(Error|Exception)\b`)

type topics struct {
	all        []wording
	byTemplate map[string]topic
}

func (t *topics) of(pattern logs.Pattern) topic {
	if pattern.Example == "" {
		return unnamed
	}
	template := logs.Template(pattern.Example)
	if known, ok := t.byTemplate[template]; ok {
		return known
	}
	if t.byTemplate == nil || len(t.byTemplate) >= maxTemplates {
		t.byTemplate = map[string]topic{}
	}
	said := wording{words: logs.Words(template), troubled: pattern.Level.Troubled() || logs.Trouble(template) > 1}
	if named := exceptionClass.FindAllString(template, -1); named != nil {
		said.exception = named[len(named)-1]
	}
	found := topic(slices.IndexFunc(t.all, said.alike) + 1)
	hasRoom := len(t.all) < maxTopics/2 || said.troubled && len(t.all) < maxTopics
	if found == unnamed && hasRoom {
		t.all = append(t.all, said)
		found = topic(len(t.all))
	}
	t.byTemplate[template] = found
	return found
}

// alike takes a failure for an ordinary line only if it adds no word: "error saving order" is not "saving order".
func (w wording) alike(other wording) bool {
	if w.exception != other.exception {
		return false
	}
	if other.troubled {
		w, other = other, w
	}
	shared := 0
	for _, word := range w.words {
		if _, found := slices.BinarySearch(other.words, word); found {
			shared++
		}
	}
	fewer, more := min(len(w.words), len(other.words)), max(len(w.words), len(other.words))
	oneContainsOther := shared == fewer && fewer >= 2 && 3*fewer >= more
	if w.troubled != other.troubled {
		return shared == more || oneContainsOther && shared == len(w.words)
	}
	return oneContainsOther || 4*shared >= 3*more
}
