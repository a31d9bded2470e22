package mask

import (
	"regexp"
	"strings"
)

var (
	// settings say whether or how a credential is used.
	settings = setOf(`true false yes no on off 0 1 none null nil undefined enabled disabled optional success valid
		healthy present basic bearer ldap oidc oauth oauth2 jwt saml mtls iam redacted filtered hidden omitted`)
	// proseWords follow the name of a credential in a sentence about it.
	proseWords = setOf(`a an the is are was has must should cannot can can't could may does not no and or to for in
		of if with when too flag option argument parameter value field string missing invalid incorrect wrong bad
		empty unset set ok expired failed failure error eof unknown unexpected unable unauthorized forbidden denied
		rejected mismatch malformed timeout required requires needs expected provided changed updated accepted
		loaded found authentication permission access connection`)
	// A reference is to a variable, in a shell, a template or the source line of a stack trace.
	reference = regexp.MustCompile(`^(\$\([\w.-]+\)|\$\{[\w.-]+\}|\$\(cat [^()]+\)|\{\{[^{}]+\}\}|` +
		`\$\d|%[sv](\\n)?|(os|self|this|config|settings|process\.env)\.[a-zA-Z_.]+([(\[].*)?)$`)
	filePath = regexp.MustCompile(`^(/(app|certs?|config|data|etc|home|mnt|opt|root|run|secrets?|srv|tmp|usr|var|vault)` +
		`(/[\w.-]*)*|[\w./-]+\.(key|pem|crt|jks|p12|json|ya?ml|txt|pid))$`)
	hostAndPort = regexp.MustCompile(`^([a-z\d-]+\.)+[a-z\d]+:\d{2,5}$`)
	duration    = regexp.MustCompile(`^(\d{1,4}(ms|s|m|h|d)){1,3}$`)
)

// isHarmless reports whether a value is no credential, whatever its name.
func isHarmless(value string) bool {
	const longest = 200
	switch {
	case len(value) > longest:
		return false
	case strings.Trim(value, "*") == "", settings[strings.ToLower(strings.Trim(value, "[]()<>"))], isProse(value):
		return true
	}
	return isReference(value) || filePath.MatchString(value) || hostAndPort.MatchString(value) ||
		duration.MatchString(value)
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

// looksLikePassword is narrower: it leaves out the names of hosts and objects, in lower case with dots and hyphens.
func looksLikePassword(s string) bool {
	isName := strings.ContainsAny(s, ".-") && count(s, isUpper) == 0
	return looksMadeUp(s) && !isName && !strings.ContainsAny(s, " ,")
}

// looksRandom reports whether a word goes between upper case, lower case and digits as often as a generated one.
func looksRandom(s string) bool {
	const shortest = 16
	if len(s) < shortest || !all(s, func(c byte) bool { return isBase64(c) || isBase64URL(c) || c == '=' }) {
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
func isBase64URL(c byte) bool    { return isAlphanumeric(c) || c == '-' || c == '_' }
func isInName(c byte) bool       { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }
func isSpace(c byte) bool        { return c == ' ' }
func isQuote(c byte) bool        { return c == '"' || c == '\'' || c == '`' }

// skip returns the first place at or after from whose byte is not of a class.
func skip(s string, from int, class func(byte) bool) int {
	for from < len(s) && class(s[from]) {
		from++
	}
	return from
}

// skipBack is skip, towards the start.
func skipBack(s string, from int, class func(byte) bool) int {
	for from > 0 && class(s[from-1]) {
		from--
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
