package mask

import "strings"

const (
	// keyLineLength is that of a line of PEM.
	keyLineLength = 64
	// keyPatience is how many other lines may come between those of a key, from another stream or thread.
	keyPatience = 5
)

// A keyBlock follows a private key from line to line.
type keyBlock struct {
	// patience is above zero inside a key.
	patience int
	// column is where the key's lines begin, after whatever the logger puts before each.
	column int
}

func (k *keyBlock) appendBody(spans []span, line string) []span {
	before := len(spans)
	spans = appendBase64(spans, line, k.patience > 0)
	if len(spans) > before { // the log may begin in the middle of a key
		k.column = spans[before].from
	}
	switch {
	case strings.Contains(line, "PRIVATE KEY"):
		return k.appendMarked(spans, line)
	case k.patience > 0 && len(spans) == before:
		spans = k.appendShortLine(spans, line)
	}
	switch {
	case len(spans) > before && spans[before].to-spans[before].from >= keyLineLength:
		k.patience = keyPatience
	case len(spans) == before, strings.HasSuffix(line, "="):
		k.patience = max(k.patience-1, 0)
	}
	return spans
}

// appendMarked takes a line on which a key begins or ends. All of the key may be on it.
func (k *keyBlock) appendMarked(spans []span, line string) []span {
	const dashes = "-----"
	body := -1
	for at := 0; ; {
		found := strings.Index(line[at:], "PRIVATE KEY")
		if found < 0 {
			break
		}
		mark := at + strings.LastIndex(line[at:at+found], dashes)
		isMarked := mark >= at
		at = skip(line, at+found, func(c byte) bool { return isUpper(c) || c == ' ' })
		at = skip(line, at, func(c byte) bool { return c == '-' })
		switch {
		case isMarked && strings.HasPrefix(line[mark:], dashes+"BEGIN"):
			body, k.column, k.patience = at, mark, keyPatience
		case isMarked && body >= 0:
			spans = append(spans, span{body, mark})
			body, k.patience = -1, 0
		case isMarked:
			k.patience = 0
		}
	}
	if body >= 0 && startsKey(line[body:]) {
		spans = append(spans, span{body, len(line)})
	}
	return spans
}

// startsKey tells a key from the rest of a sentence that only quotes its first line.
func startsKey(rest string) bool {
	rest = strings.TrimLeft(rest, " ")
	word := rest[:skip(rest, 0, isBase64)]
	return strings.HasPrefix(rest, `\`) && len(rest) > len(`\n"}`) && !isQuote(rest[1]) || word != "" && !isWord(word)
}

// appendShortLine finds a key's last line, which has too little in it to be known by its look.
func (k *keyBlock) appendShortLine(spans []span, line string) []span {
	from := skip(line, 0, isSpace)
	if skip(line, from, isNotSpace) == len(line) && !strings.ContainsAny(line, `"{`) {
		if !strings.HasPrefix(line[from:], "-----") {
			spans = append(spans, span{from, len(line)})
		}
		return spans
	}
	from = min(k.column, len(line))
	to := skip(line, from, func(c byte) bool { return isBase64(c) || c == '=' })
	standsAlone := !isBase64(byteAt(line, from-1)) && (to == len(line) || line[to] == '"' || line[to] == '\\')
	if from > 0 && to > from && standsAlone {
		spans = append(spans, span{from, to})
	}
	return spans
}

// appendBase64 finds stretches that look like a line of a key. A hash in hex, a path or a class's name does not.
func appendBase64(spans []span, line string, inKey bool) []span {
	for from := 0; from < len(line); from++ {
		to := skip(line, from, isBase64)
		run := line[from:to]
		long := len(run) >= keyLineLength && count(run, isUpper) > len(run)/6 && count(run, isLower) > len(run)/6 &&
			(count(run, isDigit) > 0 || inKey)
		if long || inKey && looksRandom(run) && count(run, isUpper) > 0 {
			to = skip(line, to, func(c byte) bool { return c == '=' })
			spans = append(spans, span{from, to})
		}
		from = to
	}
	return spans
}
