package mask

import (
	"regexp"
	"slices"
	"strings"
)

// A value longer than this is hidden unexamined. That keeps the time linear where pairs are inside pairs.
const longestExamined = 1000

var (
	separators = []string{"=>", ":=", "==", "=", ":", "->", "%3D", "%3d", "%3A", `\u003d`}
	// schemes come before the credential in an Authorization header.
	schemes = setOf(`bearer basic token digest negotiate ntlm oauth key apikey bot ssws splunk`)
	// commonLabels are seldom about a credential when they stand alone: logs are full of cache keys and signals.
	commonLabels = setOf(`key keys sig signature seed license`)
	complaint    = regexp.MustCompile(`\b(not|required|missing|invalid|must|empty|variable|failed|error|denied)\b`)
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
	if strings.IndexByte(`=:-%\`, byteAt(line, at)) < 0 {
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
	v := p.value(n)
	switch {
	case len(v.text) > longestExamined:
		return v, true
	case n.lone && commonLabels[n.word] && !p.surelyLabelsCredential():
		return v, looksRandom(v.text)
	case !n.hides(v.text), v.text == p.name() && p.separator == "=": // f(token=token) in a stack trace
		return v, false
	case p.separator == ":", p.separator == "->":
		return v, p.colonAssigns(n, v)
	}
	return v, true
}

func (p pair) surelyLabelsCredential() bool {
	inQuery := follows(p.line, p.label.from, "?", "&", `\u0026`)
	inConfig := p.spaced && p.opensLine() && looksLikePassword(p.line[p.valueStart:])
	return inQuery || inConfig || p.name() == "KEY" || follows(p.line, p.label.from, keyKinds...)
}

// keyKinds come before "key" in a sentence about a credential.
var keyKinds = []string{"api ", "access ", "license "}

// follows reports whether any of some texts, in any letter case, comes just before a place.
func follows(line string, at int, texts ...string) bool {
	return slices.ContainsFunc(texts, func(s string) bool { return strings.EqualFold(line[max(0, at-len(s)):at], s) })
}

func (p pair) value(n name) value {
	line, from := p.line, p.valueStart
	first, nothing := byteAt(line, from), valueIn(line, from, from)
	opensString := quoteAt(line, min(from+1, len(line))) != ""
	switch {
	case p.separator == ">" && strings.HasPrefix(line[from:], "<![CDATA["):
		return until(line, from+len("<![CDATA["), "]")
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
	case byteAt(line, p.label.from-1) == ';' && byteAt(line, v.to) == ' ' && n.sense == password:
		return until(line, from, `;"`) // a connection string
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
		isComplaint := p.separator == ":" && isWord(first.text) && complaint.MatchString(p.line[first.to:])
		return !isComplaint && (n.sense == password || !n.lone && n.last)
	}
	inShell := strings.ToUpper(p.name()) == p.name() || strings.HasPrefix(p.name(), "-")
	return p.separator == "=" && !inShell && !n.lone && !strings.Contains(p.line[first.to:], "=")
}

// colonAssigns tells "password: x" from the many other uses of a colon: "bad token: not found", "auth:8080".
func (p pair) colonAssigns(n name, v value) bool {
	isVariable := strings.ToUpper(p.name()) == p.name()
	inConfig := p.opensLine() && p.spaced
	isSpecific := n.sense == password || !n.lone || inConfig
	switch {
	case follows(p.line, p.label.from, `image "`, "taint {"):
		return false
	case v.quoted:
		return n.last || isVariable || inConfig || p.quotedName
	case p.quotedName && !inConfig: // volume "api-token": what went wrong
		return isNumber(v.text) || byteAt(p.line, p.valueStart) == '['
	case !n.last && !isVariable && !inConfig:
		return false
	case !p.spaced:
		inAddress := strings.IndexByte("/:@", byteAt(p.line, p.label.from-1)) >= 0
		return !inAddress && (n.sense == password && !n.lone || !looksLikeAddressPart(n, v.text))
	case strings.HasSuffix(v.text, ":"), strings.Contains(v.text, "://"): // the next link in a chain of errors
		return n.sense == password && looksMadeUp(strings.TrimSuffix(v.text, ":"))
	case isWord(v.text):
		next := byteAt(p.line, v.to)
		inBraces := next == '}' || follows(p.line, p.label.from, "{")
		return next != ' ' && (isSpecific || inBraces)
	case isSpecific:
		return true
	}
	// After a mere "token:" or "secret:" there may be an error's code, or the name of an object.
	return looksRandom(v.text) || !all(v.text, func(c byte) bool { return isInName(c) && !isDigit(c) || c == '/' })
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
