package mask

import (
	"slices"
	"strings"
)

// keyPatience is how many other lines may come among those of a key, from another stream or thread.
const keyPatience = 10

// keyLineLengths are those of PEM, OpenSSH and the base64 command.
var keyLineLengths = []int{64, 70, 76}

// A keyBlock follows a private key from line to line.
type keyBlock struct {
	// patience is above zero after a key's BEGIN line.
	patience int
	// afterFullLine says that the last line looked like one of a key. A log may begin in the middle of one.
	afterFullLine bool
	// column is where the key's lines begin, after whatever the logger puts before each.
	column int
}

func (k *keyBlock) appendBody(spans []span, line string) []span {
	found := appendBase64(nil, line, k.patience > 0)
	mayEndKey := k.afterFullLine
	k.afterFullLine = len(found) == 1 && slices.Contains(keyLineLengths, found[0].to-found[0].from)
	switch {
	case strings.Contains(line, "PRIVATE KEY"):
		found = k.appendMarked(found, line)
	case len(found) > 0:
		k.column = found[0].from
	case k.patience > 0 || mayEndKey:
		last := k.shortLine(line)
		if last.text != "" && (k.patience > 0 || !isWord(last.text)) {
			found = append(found, last.span)
		} else {
			k.patience = max(k.patience-1, 0)
		}
	}
	return append(spans, found...)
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
	switch {
	case body < 0:
	case startsKey(line[body:]):
		spans = append(spans, span{body, len(line)})
	case byteAt(line, body) == ' ' && isLetter(byteAt(line, body+1)):
		k.patience = 0
	}
	return spans
}

// startsKey tells a key from the rest of a sentence that only quotes its first line.
func startsKey(rest string) bool {
	rest = strings.TrimLeft(rest, " ")
	word := rest[:skip(rest, 0, isBase64)]
	return strings.HasPrefix(rest, `\`) && len(rest) > len(`\n"}`) && !isQuote(rest[1]) || word != "" && !isWord(word)
}

// shortLine finds a line of a key that has too little in it to be known by its look, as the last has.
func (k *keyBlock) shortLine(line string) value {
	isBody := func(c byte) bool { return isBase64(c) || c == '=' }
	words := strings.TrimRight(line, ` "',+`)
	last := valueIn(line, strings.LastIndexByte(words, ' ')+1, len(words))
	isOnlyWord := last.from == skip(line, 0, isSpace) && !strings.ContainsAny(last.text, `{:`)
	if isOnlyWord && !strings.HasPrefix(last.text, "-----") || all(last.text, isBody) && looksMadeUp(last.text) {
		return last
	}
	from := min(k.column, len(line))
	inColumn := valueIn(line, from, skip(line, from, isBody))
	endsMessage := inColumn.to == len(line) || line[inColumn.to] == '"' || line[inColumn.to] == '\\'
	if from > 0 && !isBase64(line[from-1]) && endsMessage {
		return inColumn
	}
	return value{}
}

// appendBase64 finds stretches that look like a line of a key. A hash in hex, a path or a class's name does not.
func appendBase64(spans []span, line string, inKey bool) []span {
	for from := 0; from < len(line); from++ {
		to := skip(line, from, isBase64)
		run := line[from:to]
		long := len(run) >= keyLineLengths[0] && count(run, isUpper) > len(run)/6 && count(run, isLower) > len(run)/6 &&
			(count(run, isDigit) > 0 || inKey)
		if long || inKey && looksRandom(run) && count(run, isUpper) > 0 {
			if !inKey && !strings.ContainsAny(run, "+/") && byteAt(line, to+1) != '-' { // it may be for a URL
				from = skipBack(line, from, isBase64URL)
				to = skip(line, to, isBase64URL)
			}
			to = skip(line, to, func(c byte) bool { return c == '=' })
			spans = append(spans, span{from, to})
		}
		from = to
	}
	return spans
}
