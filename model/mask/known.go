package mask

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model/text"
)

const (
	// A value shorter than this would be found by chance in ordinary text.
	shortestKnown = 6
	// A plain word or number up to this length can still be there by chance.
	longestByChance = 9
	// startLength is how much of a value must be left before a cut for it to be recognised.
	startLength = 4
	// mostKnown bounds memory and time. Beyond it, the oldest are forgotten.
	mostKnown = 3000
)

// commonWords are passwords on test systems, but hiding them everywhere would take the sense out of a log.
var commonWords = setOf(`password passwd secret default example development production staging postgres postgresql
	mariadb mongodb rabbitmq elastic grafana keycloak database localhost administrator internal external private
	public`)

// Known holds values that are credentials, so that they are hidden even where nothing else gives them away.
// The zero value holds none. It is not safe for concurrent use.
type Known struct {
	byStart map[string][]string
	// firstBytes spares most places in a line the lookup.
	firstBytes [256]bool
	oldest     []string
	// searched has the fingerprints of containers. Most revisions and pods of a workload have the same.
	searched map[uint64]bool
}

// Learn takes in the credentials of an object with a pod's spec in it. It costs little when none of them is new.
func (k *Known) Learn(object any, spec *corev1.PodSpec) {
	var m masker
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			if k.isFirstSight(&containers[i]) {
				m.search(&containers[i])
			}
		}
	}
	if slices.ContainsFunc(m.hidden, k.isNew) {
		k.Object(object)
	}
}

func (k *Known) isFirstSight(c *corev1.Container) bool {
	sum := fingerprint(c)
	if k.searched[sum] {
		return false
	}
	if k.searched == nil || len(k.searched) >= mostKnown {
		k.searched = map[uint64]bool{}
	}
	k.searched[sum] = true
	return true
}

// Text hides what the function Text does, and the known values.
func (k *Known) Text(s string) string { return (&masker{known: k}).text(s) }

// Setting hides what Named does in a value with no name, and the known values.
func (k *Known) Setting(s string) string { return (&masker{known: k}).setting("", s) }

// learn adds credentials, but not one that is part of public: to hide a word that is also the name of a Secret or an
// image would protect nothing, and would spoil the messages about it.
func (k *Known) learn(credentials []string, public string) {
	for _, whole := range credentials[max(0, len(credentials)-mostKnown):] {
		for _, part := range partsOf(whole) {
			if k.lacks(part) && !strings.Contains(public, part) {
				quoted, _ := json.Marshal(part) // a string always encodes
				k.add(part)
				k.add(string(quoted[1 : len(quoted)-1]))
				k.add(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(part))
				k.add(base64.RawStdEncoding.EncodeToString([]byte(part)))
			}
		}
	}
}

// partsOf gives what a program may print of a credential: all of it, a line of it, or the password inside it.
func partsOf(whole string) []string {
	var m masker
	m.text(whole)
	parts := m.hidden
	for line := range strings.Lines(whole) {
		line = strings.TrimSpace(text.Clean(line))
		if !strings.HasPrefix(line, "-----") {
			parts = append(parts, line)
		}
	}
	return parts
}

func (k *Known) isNew(whole string) bool { return slices.ContainsFunc(partsOf(whole), k.lacks) }

func (k *Known) lacks(value string) bool {
	if len(value) < shortestKnown || commonWords[strings.ToLower(value)] || isProse(value) {
		return false
	}
	return !slices.Contains(k.byStart[value[:startLength]], value)
}

func (k *Known) add(value string) {
	if !k.lacks(value) {
		return
	}
	if k.byStart == nil {
		k.byStart = map[string][]string{}
	}
	value = strings.Clone(value) // it may be a small part of a large text
	start := value[:startLength]
	k.byStart[start], k.firstBytes[value[0]] = append(k.byStart[start], value), true
	k.oldest = append(k.oldest, value)
	if len(k.oldest) > mostKnown {
		start, k.oldest = k.oldest[0][:startLength], k.oldest[1:]
		k.byStart[start] = k.byStart[start][1:]
		clear(k.searched) // so that a value which is still in use is learned again
		if len(k.byStart[start]) == 0 {
			delete(k.byStart, start)
		}
	}
}

func (k *Known) appendValues(spans []span, line string) []span {
	if k == nil || len(k.oldest) == 0 {
		return spans
	}
	line, isCut := strings.CutSuffix(line, cutMark)
	if isCut {
		line = strings.TrimSuffix(line, "�") // half a character
	}
	for at := 0; at+startLength <= len(line); at++ {
		if !k.firstBytes[line[at]] {
			continue
		}
		to := at
		for _, value := range k.byStart[line[at:at+startLength]] {
			switch {
			case strings.HasPrefix(line[at:], value) && !isInsideWord(line, span{at, at + len(value)}):
				to = max(to, at+len(value))
			case isCut && strings.HasPrefix(value, line[at:]):
				to = len(line)
			}
		}
		if to > at {
			spans = append(spans, span{at, to})
			at = to - 1
		}
	}
	return spans
}

// isInsideWord reports whether a short word or number has been found by chance, in a longer one.
func isInsideWord(line string, s span) bool {
	found := line[s.from:s.to]
	for _, class := range []func(byte) bool{isLower, isDigit} {
		if len(found) <= longestByChance && all(found, class) {
			return class(byteAt(line, s.from-1)) || class(byteAt(line, s.to))
		}
	}
	return false
}
