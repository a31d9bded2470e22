package mask

import "strings"

// A value longer than this is hidden unexamined. That keeps the time linear where pairs are inside pairs.
const longestExamined = 1000

var (
	separators = []string{"=>", ":=", "==", "=", ":", "%3D", "%3d", `\u003d`}
	// schemes come before the credential in an Authorization header.
	schemes = setOf(`bearer basic token digest negotiate apikey bot ssws splunk`)
	// blockMarks say in YAML that the value is on the lines below.
	blockMarks = setOf(`| |- |+ > >- >+`)
)

// A pair is a name and what joins it to a value: password=x, "token": "x", <secret>x.
type pair struct {
	line       string
	label      span
	separator  string
	quotedName bool
	// spaced says that a space follows the separator.
	spaced     bool
	valueStart int
}

// pairAt reads what follows a name. The separator is empty if there is none.
func pairAt(line string, label span) pair {
	p := pair{line: line, label: label}
	at := label.to + len(quoteAt(line, label.to))
	p.quotedName = at > label.to
	if byteAt(line, at) == ']' { // config["password"] = x
		at++
	}
	if byteAt(line, at) == '>' && byteAt(line, label.from-1) == '<' {
		p.separator, p.valueStart = ">", at+1
		return p
	}
	at = skip(line, at, isSpace)
	if strings.IndexByte(`=:%\`, byteAt(line, at)) < 0 {
		return p
	}
	for _, separator := range separators {
		if strings.HasPrefix(line[at:], separator) {
			p.separator, p.valueStart = separator, skip(line, at+len(separator), isSpace)
			p.spaced = p.valueStart > at+len(separator)
			break
		}
	}
	return p
}

func (p pair) name() string { return p.line[p.label.from:p.label.to] }

// opensLine reports whether the pair stands as it would in a config file.
func (p pair) opensLine() bool {
	before := strings.TrimRight(p.line[:p.label.from], ` -#"'`)
	return before == "" || strings.HasSuffix(before, `\n`)
}

func (p pair) opensBlock() bool {
	rest := p.line[p.valueStart:]
	return p.separator == ":" && len(rest) <= 2 && (rest == "" || blockMarks[rest]) && p.opensLine()
}

// credential returns the value of a pair with such a name, and whether it is one.
func (p pair) credential(n name) (value, bool) {
	inQuery := strings.IndexByte("?&", byteAt(p.line, p.label.from-1)) >= 0
	if n.lone && (n.word == "key" || n.word == "keys") && !inQuery && p.name() != "KEY" {
		n.sense = vague // logs are full of cache keys and map keys
	}
	v := p.value(n)
	switch {
	case len(v.text) > longestExamined:
		return v, true
	case !n.hides(v.text):
		return v, false
	case p.separator == ":":
		return v, p.colonAssigns(n, v)
	}
	return v, true
}

func (p pair) value(n name) value {
	line, from := p.line, p.valueStart
	first, nothing := byteAt(line, from), valueIn(line, from, from)
	opensString := quoteAt(line, min(from+1, len(line))) != ""
	switch {
	case p.separator == ">":
		return until(line, from, "<")
	case p.separator == "=" && p.spaced && byteAt(line, p.label.to) == '=' && !p.opensLine(): // token= user=bob
		return nothing
	case isQuote(first) && !p.quotedName && byteAt(line, p.label.from-1) == first: // "TOKEN="
		return nothing
	case first == '{' && p.separator != "=" && !isAlphanumeric(byteAt(line, from+1)): // its own pairs are looked at
		return nothing
	case first == '[' && (opensString || p.separator == ":" && !p.spaced):
		return until(line, from+1, "]")
	case strings.HasPrefix(line[from:], "{{"):
		return valueIn(line, from, min(until(line, from, "}").to+len("}}"), len(line)))
	}
	v := valueAt(line, from)
	switch {
	case v.quoted:
	case schemes[strings.ToLower(v.text)] && byteAt(line, v.to) == ' ' && strings.HasPrefix(n.word, "auth"):
		return valueAt(line, v.to+1)
	case n.word == "cookie" && p.separator == ":" && strings.Contains(v.text, "="):
		return until(line, from, `"'`)
	case p.takesRestOfLine(n, v):
		return restOf(line, from)
	}
	return v
}

// takesRestOfLine is true of a config file, in which a password may have spaces. It is not true of a shell's
// PGPASSWORD=x psql, of a log made of pairs, or of a message that begins with "auth:".
func (p pair) takesRestOfLine(n name, first value) bool {
	opensRealLine := skip(p.line, 0, func(c byte) bool { return c == ' ' || c == '-' }) >= p.label.from
	if !opensRealLine || isProse(first.text) || isHarmless(first.text) || strings.Contains(p.line[first.to:], `\n`) {
		return false
	}
	if p.spaced {
		return n.sense == password || !n.lone && n.last
	}
	inShell := strings.ToUpper(p.name()) == p.name() || strings.HasPrefix(p.name(), "-")
	return p.separator == "=" && !inShell && !n.lone && !strings.Contains(p.line[first.to:], "=")
}

// colonAssigns tells "password: x" from the many other uses of a colon: "bad token: not found", "auth:8080".
func (p pair) colonAssigns(n name, v value) bool {
	isVariable := strings.ToUpper(p.name()) == p.name()
	inConfig := p.opensLine() && p.spaced
	switch {
	case v.quoted:
		return n.last || isVariable || inConfig || p.quotedName
	case p.quotedName && !inConfig: // volume "api-token": what went wrong
		return isNumber(v.text) || byteAt(p.line, p.valueStart) == '['
	case !n.last && !isVariable && !inConfig:
		return false
	case !p.spaced:
		inAddress := strings.IndexByte("/:@", byteAt(p.line, p.label.from-1)) >= 0
		return !inAddress && (n.sense == password && !n.lone || !looksLikeAddressPart(n, v.text))
	case isProse(v.text), strings.HasSuffix(v.text, ":"), strings.Contains(v.text, "://"):
		return false
	case isWord(v.text):
		sentenceGoesOn := byteAt(p.line, v.to) == ' '
		return !sentenceGoesOn && (n.sense == password || !n.lone || inConfig)
	}
	namesAnObject := n.lone && n.word == "secret" && !inConfig && count(v.text, isDigit)+count(v.text, isUpper) == 0
	return !namesAnObject
}

// looksLikeAddressPart is true of what follows the colon in an image, a host and port, or a place in a file.
func looksLikeAddressPart(n name, s string) bool {
	if n.sense == password {
		return strings.HasPrefix(s, ":")
	}
	number := strings.TrimPrefix(s, "v")
	digits := skip(number, 0, isDigit)
	isPortOrVersion := digits > 0 && digits <= 5 && !isAlphanumeric(byteAt(number, digits))
	return isPortOrVersion || s == "latest" || strings.Contains(s, ":") || strings.Contains(s, "/") && !looksRandom(s)
}

// spokenAfter finds a credential that only a space parts from its name: "Bearer x", "password is x", SQL's
// PASSWORD 'x'.
func spokenAfter(line string, label span) (value, bool) {
	word := line[label.from:label.to]
	endsIn := func(end string) bool {
		return len(word) >= len(end) && strings.EqualFold(word[len(word)-len(end):], end)
	}
	isScheme := word == "Bearer" || word == "bearer" || word == "Basic"
	isDirective := word == "requirepass" || word == "masterauth"
	isPassword := endsIn("password") || endsIn("passphrase") ||
		endsIn("by") && strings.EqualFold(line[max(0, label.to-len("identified by")):label.to], "identified by")
	if byteAt(line, label.to) != ' ' || !isScheme && !isDirective && !isPassword && !endsIn("token") {
		return value{}, false
	}
	v := valueAt(line, skip(line, label.to, isSpace))
	if v.text == "is" || v.text == "to" {
		v = valueAt(line, skip(line, v.to, isSpace))
	}
	switch {
	case isHarmless(v.text), isProse(v.text):
		return v, false
	case isScheme:
		return v, len(v.text) >= 6 && !isWord(v.text) && !strings.Contains(v.text, `="`)
	case isDirective, isPassword && v.quoted:
		return v, true
	}
	return v, looksMadeUp(v.text) || looksRandom(v.text)
}
