package mask

import (
	"regexp"
	"strings"
)

var (
	// settings say whether or how a credential is used.
	settings = setOf(`true false yes no on off none null nil undefined enabled disabled required optional
		basic bearer ldap oidc oauth oauth2 jwt saml mtls iam redacted filtered hidden`)
	// proseWords follow the name of a credential in a sentence about it.
	proseWords = setOf(`a an the is are was has must should cannot can can't could may does not no and or to for in of
		if with when too flag option argument parameter value field string missing invalid incorrect wrong bad empty
		unset set ok expired failed failure error eof unknown unexpected unable unauthorized forbidden denied rejected
		mismatch malformed timeout required requires needs expected provided changed updated accepted loaded found
		authentication permission access connection`)
	reference = regexp.MustCompile(`^(\$\([\w.-]+\)|\$\{[\w.-]+\}|\$\(cat [^()]+\)|\{\{[^{}]+\}\}|\$\d|<[a-z _-]+>)$`)
	filePath  = regexp.MustCompile(`^(\.{0,2}(/[a-z_.][a-z\d_.-]*){2,}/?|/[a-z]{2,5})$`)
	duration  = regexp.MustCompile(`^(\d{1,4}(ms|s|m|h|d)){1,3}$`)
)

// isHarmless reports whether a value is no credential, whatever its name.
func isHarmless(value string) bool {
	const longest = 200
	switch {
	case len(value) > longest:
		return false
	case strings.Trim(value, "*") == "", settings[strings.ToLower(strings.Trim(value, "[]()"))]:
		return true
	}
	return isReference(value) || filePath.MatchString(value) || duration.MatchString(value)
}

// isReference tells $DB_PASSWORD from a password that begins with a dollar sign.
func isReference(value string) bool {
	variable, isVariable := strings.CutPrefix(value, "$")
	if isVariable && all(variable, func(c byte) bool { return isUpper(c) || c == '_' }) {
		return readName(variable).sense != innocent
	}
	return reference.MatchString(value)
}

// isWord reports whether a sentence could have s in it: "denied", "Back-off", "EOF".
func isWord(s string) bool {
	const longest = 20
	inWord := func(c byte) bool { return isLower(c) || c == '-' || c == '\'' }
	s = strings.TrimRight(s, ".!?")
	return s != "" && len(s) <= longest && isLetter(s[0]) && all(s[1:], inWord) || isProse(s)
}

func isProse(word string) bool { return proseWords[strings.ToLower(strings.TrimRight(word, ".,:!?"))] }

func isNumber(s string) bool { return s != "" && all(s, isDigit) }

// looksMadeUp reports whether a word mixes letters with digits as passwords do, and is no address, path or time.
func looksMadeUp(s string) bool {
	const shortest = 6
	return len(s) >= shortest && count(s, isLetter) > 2 && count(s, isDigit) > 0 && !strings.ContainsAny(s, "/:=(")
}

// looksRandom reports whether a word goes between upper case, lower case and digits as often as a generated one.
func looksRandom(s string) bool {
	const shortest = 16
	if len(s) < shortest || !all(s, func(c byte) bool { return isBase64(c) || strings.IndexByte("=_-", c) >= 0 }) {
		return false
	}
	turns := 0
	for i := 1; i < len(s); i++ {
		if isDigit(s[i]) != isDigit(s[i-1]) || isUpper(s[i]) && isLower(s[i-1]) {
			turns++
		}
	}
	return turns > len(s)/5
}

func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLetter(c byte) bool       { return isLower(c) || isUpper(c) }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isBase64(c byte) bool       { return isAlphanumeric(c) || c == '+' || c == '/' }
func isInName(c byte) bool       { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }
func isSpace(c byte) bool        { return c == ' ' }
func isNotSpace(c byte) bool     { return c != ' ' }
func isQuote(c byte) bool        { return c == '"' || c == '\'' || c == '`' }

// skip returns the first place at or after from whose byte is not of a class.
func skip(s string, from int, class func(byte) bool) int {
	for from < len(s) && class(s[from]) {
		from++
	}
	return from
}

func all(s string, class func(byte) bool) bool { return skip(s, 0, class) == len(s) }

func count(s string, class func(byte) bool) (n int) {
	for i := range len(s) {
		if class(s[i]) {
			n++
		}
	}
	return n
}

// byteAt is zero outside s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}
