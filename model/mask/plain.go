package mask

import (
	"regexp"
	"slices"
	"strings"
)

// This file says what is plainly harmless in a setting. All else in one is hidden, so that a credential of a form that
// nobody has listed is hidden too.

var (
	// A field ends at one of these, and a part of a path or an address also at one of the second.
	endsField = isOneOf(" \t\r\n\"'`,;:=|()[]{}<>\\")
	endsPart  = isOneOf("/@?&")
	// joins stand between the words of a name, a version or a list.
	joins = isOneOf(".-_+%*~")

	// identifiers end the name of a value that may be random, and tells only which thing is meant.
	identifiers = setOf(`id ids uid uuid guid sha hash digest checksum commit revision rev version release build tag image
		ref fingerprint thumbprint etag arn bucket tenant project account name model serial`)
	host = regexp.MustCompile(`^([a-z\d-]{1,30}\.){2,}[a-z]{2,12}$`)
	// generatedName has the endings that Kubernetes, Kustomize and a cloud add to a name: web-7d9f8b6c5-x7k2p.
	generatedName = regexp.MustCompile(`^[a-z]{1,20}\d{0,2}([.-]([a-z]{1,20}\d{0,2}|\d{1,4}))*` +
		`(-[\da-z]{5}|-[\da-f]{7,8}|-[\db-df-hj-np-tv-xz]{8,10}(-[\da-z]{5})?|-0[\da-f]{16})$`)
	// passphrase is capitalised words and a number, as a password manager suggests.
	passphrase  = regexp.MustCompile(`^([A-Z][a-z]{2,}[\d_.-]{0,2}){2,}\d{2,}$`)
	shortCommit = regexp.MustCompile(`^(v?\d+(\.\d+)+([.+-]\w{1,6})*[.+-]g?)?[\da-f]{7,12}$`)
	timeSpan    = regexp.MustCompile(`^P?T?(\d{1,4}([dhmsDHMS]|ms)){1,4}$`)
)

func isOneOf(set string) func(byte) bool {
	return func(c byte) bool { return strings.IndexByte(set, c) >= 0 }
}

// setting hides the credentials in the value of a variable, an argument or an annotation, and then every part of it
// that is not plainly harmless.
func (m *masker) setting(label, value string) string {
	if value = m.text(value); strings.HasPrefix(value, "arn:") && !strings.ContainsAny(value, " ,;\n") {
		return value
	}
	var spans []span
	inField := func(c byte) bool { return !endsField(c) }
	for from := skip(value, 0, endsField); from < len(value); {
		field := span{from, skip(value, from, inField)}
		if !namesIdentifier(label) {
			spans = appendOdd(spans, value, field)
		}
		label, from = value[field.from:field.to], skip(value, field.to, endsField)
	}
	return m.cover(value, slices.DeleteFunc(spans, func(s span) bool { return s.touchesMask(value) }))
}

// namesIdentifier is true of GIT_SHA, --client-id and the sha256 before a digest.
func namesIdentifier(label string) bool {
	return identifiers[lastWord(label)] && readName(label).sense == innocent
}

// appendOdd finds the parts of a path that are not harmless. Any other field goes whole, since a password may have a
// slash in it.
func appendOdd(spans []span, value string, field span) []span {
	if isEncoded(value[field.from:field.to]) {
		return append(spans, field)
	}
	inPart := func(c byte) bool { return !endsPart(c) }
	text := value[:field.to]
	isPath := value[field.from] == '/' || isNumber(text[field.from:skip(text, field.from, inPart)]) // after a port
	for from := skip(text, field.from, endsPart); from < field.to; {
		part := span{from, skip(text, from, inPart)}
		switch {
		case isPlain(value[part.from:part.to]):
		case isPath:
			spans = append(spans, part)
		default:
			return append(spans, field)
		}
		from = skip(text, part.to, endsPart)
	}
	return spans
}

// isEncoded tells base64 with slashes in it from a path.
func isEncoded(field string) bool {
	const shortest = 20
	return len(field) >= shortest && all(field, isBase64) && count(field, isUpper)*5 > len(field) &&
		isOdd(strings.NewReplacer("/", "", "+", "").Replace(field))
}

// isPlainPath reports whether a value is three or more words with slashes or dots between them, as the place of a
// credential or the name of a class is. Two may be a user and a password.
func isPlainPath(value string) bool {
	isOtherThing := func(part string) bool { return !all(part, isInName) || !isPlain(part) }
	isLongEnough := strings.Count(value, "/") >= 2 || strings.Count(value, ".") >= 3
	return isLongEnough && count(value, isUpper)*8 < len(value) && !slices.ContainsFunc(strings.Split(value, "/"), isOtherThing)
}

// isPlain reports whether a part is made of words and numbers, or is a host, a version or a generated name.
func isPlain(part string) bool {
	const tooShortToTell, longestName = 5, 253
	if len(part) <= tooShortToTell {
		return true
	}
	if !isOdd(part) && !slices.ContainsFunc(strings.FieldsFunc(part, isJoint), isOdd) {
		return true
	}
	return len(part) <= longestName && (host.MatchString(part) || generatedName.MatchString(part) || shortCommit.MatchString(part))
}

func isJoint(r rune) bool { return r < 128 && joins(byte(r)) }

// isOdd is true of what a generator makes, and of what people make up as passwords.
func isOdd(s string) bool {
	const shortest, long = 7, 12
	s = s[skip(s, 0, joins):]
	letters, digits := count(s, isLetter), count(s, isDigit)
	if len(s) < shortest || letters <= 2 {
		return false
	}
	turns, number := turnsIn(s), s[skipBack(s, len(s), isDigit):]
	isOneWord := !strings.ContainsFunc(s, isJoint)
	switch {
	case len(number) >= 2 && passphrase.MatchString(s):
		return !isTechnical(number)
	case digits > 0 && strings.ContainsAny(s[1:len(s)-1], "#$^"), digits > 0 && strings.ContainsAny(s[1:], "!#"):
		return true
	case (turns > 3 || turns == 3 && isOneWord) && turns*4 > len(s) && len(s) > shortest:
		return !timeSpan.MatchString(s)
	case len(s) > long && count(s, isUpper)*4 > letters && risesIn(s) >= 3:
		return true
	case !isOneWord:
		return false
	case len(s) >= long && digits > 0 && (turns >= 3 || digits > 3):
		return true
	case letters >= 5 && len(number) >= 3, letters >= 8 && len(number) == 2: // a word and a year, or an age
		return !isTechnical(number) && !commonWords[strings.TrimSuffix(s, number)]
	}
	return !canBeSaid(s)
}

// isTechnical is true of the sizes that end the names of ciphers and hashes.
func isTechnical(number string) bool {
	return slices.Contains([]string{"128", "192", "256", "384", "512", "1024", "2048", "4096"}, number)
}

// risesIn counts the capitals that follow a small letter or a digit.
func risesIn(s string) (rises int) {
	for i := 1; i < len(s); i++ {
		if isUpper(s[i]) && (isLower(s[i-1]) || isDigit(s[i-1])) {
			rises++
		}
	}
	return rises
}

// turnsIn counts where digits and letters meet, and where a word in camel case ends before it is three letters long.
func turnsIn(s string) (turns int) {
	began := 0
	for i := 1; i < len(s); i++ {
		switch before, here := s[i-1], s[i]; {
		case !isAlphanumeric(before) || !isAlphanumeric(here):
			began = i
		case isDigit(before) != isDigit(here):
			turns, began = turns+1, i
		case isLower(before) && isUpper(here):
			if i-began < 3 {
				turns++
			}
			began = i
		}
	}
	return turns
}

// canBeSaid tells a long word, or words run together, from random letters.
func canBeSaid(s string) bool {
	const longEnoughToTell, mostConsonants = 14, 6
	isVowel, isRare := isOneOf("aeiouyAEIOUY"), isOneOf("jqxzJQXZ")
	letters := count(s, isLetter)
	if letters < longEnoughToTell {
		return true
	}
	run := 0
	for i := range len(s) {
		if run++; !isLetter(s[i]) || isVowel(s[i]) {
			run = 0
		} else if i > 0 && isUpper(s[i]) && isLower(s[i-1]) {
			run = 1
		}
		if run > mostConsonants {
			return false
		}
	}
	return count(s, isVowel)*4 >= letters && count(s, isRare)*7 <= letters && turnsIn(s)*7 <= letters
}
