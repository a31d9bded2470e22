package mask

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// LearnSecret takes in the values of a Secret. It leaves out those that only say where or as whom to connect, since a
// log without its hosts explains nothing.
func (k *Known) LearnSecret(data map[string][]byte) {
	var m masker
	for _, key := range slices.Sorted(maps.Keys(data)) {
		value := strings.TrimSpace(string(data[key]))
		switch {
		case !utf8.ValidString(value):
		case isPublic(key, value), strings.Contains(value, "\n"), strings.Contains(value, "://"):
			m.named(key, value)
		default:
			m.text(value)
			m.hide(value)
		}
	}
	k.learn(m.hidden, "")
}

// publicKeys end the names under which a Secret keeps the rest of a connection.
var publicKeys = setOf(`host hostname server address addr endpoint port user username database dbname db name namespace
	region bucket schema realm mode env environment`)

func isPublic(key, value string) bool {
	return publicKeys[lastWord(key)] && readName(key).sense != password || isHarmless(value) && !isPlainPath(value)
}
