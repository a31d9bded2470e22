package mask

import (
	"regexp"
	"strings"
)

// cutMark ends a line of which the rest has been dropped.
const cutMark = "…"

var (
	// tokenPrefixes begin the tokens of well-known services. "eyJ" begins any JWT.
	tokenPrefixes = strings.Fields(`eyJ AKIA ASIA AIza ya29. ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- xoxb-
		xoxp- xoxr- xoxs- xapp- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ sk-ant- sk-proj- hvs. dckr_pat_ SG.
		AGE-SECRET-KEY-`)
	// In each pattern the first group is the credential. A line must have the hint for the pattern to be tried.
	patterns = []struct {
		hint    string
		pattern *regexp.Regexp
	}{
		{"@", regexp.MustCompile(`(?:^|[\s="'])[\w.-]+:([^\s/"][^\s"]*)@` +
			`(?:(?:tcp|unix)?\(|[a-uw-z\d][\w.-]*(?::\d+\b|/)|v[a-z][\w.-]*[:/]|[a-z-]+$)`)},
		{"assword ", regexp.MustCompile(`<[\w:]*[pP]assword [^<>]*>([^<]+)</`)},
		{`"AUTH"`, regexp.MustCompile(`"AUTH"(?:,? "[^"]*")?,? "([^"]+)"`)},
		{"jdbc:oracle:", regexp.MustCompile(`jdbc:oracle:\w+:\w+/(\S+)@`)},
		{"hooks.slack.com/", regexp.MustCompile(`hooks\.slack\.com/\w+/([\w/]+)`)},
		{"/webhook", regexp.MustCompile(`(?:/api/webhooks/\d+|\.office\.com/webhook\w*)/([\w@/-]+)`)},
		{"/hooks/", regexp.MustCompile(`://[^/\s]+/hooks/(\w{20,})`)},
		{"api.telegram.org/", regexp.MustCompile(`api\.telegram\.org/bot([\w:-]+)`)},
	}
	// In a URL of these schemes, a user with no password is a token.
	tokenSchemes = setOf(`http https redis rediss nats`)
)

// tokenIn returns where in a word a well-known token begins, or -1.
func tokenIn(word string) int {
	const shortest = 20
	if len(word) < shortest {
		return -1
	}
	for _, start := range tokenPrefixes {
		if strings.HasPrefix(word, start) && (!isUpper(start[0]) || count(word, isDigit) > 0 || start == "AKIA") {
			return 0
		}
	}
	for _, start := range []string{"sk-", "hf_", "npm_"} { // these begin ordinary names too
		rest, found := strings.CutPrefix(word, start)
		if found && (looksRandom(rest) && count(rest, isUpper) > 0 || all(rest, isAlphanumeric)) {
			return 0
		}
	}
	return strings.Index(word, "eyJhbGci")
}

func appendPatterns(spans []span, line string) []span {
	for _, p := range patterns {
		if strings.Contains(line, p.hint) {
			for _, match := range p.pattern.FindAllStringSubmatchIndex(line, -1) {
				if !isReference(line[match[2]:match[3]]) && !strings.HasPrefix(line[match[3]:], "@sha256:") {
					spans = append(spans, span{match[2], match[3]})
				}
			}
		}
	}
	return spans
}

// appendURLs finds the passwords and tokens before the @ of URLs.
func appendURLs(spans []span, line string) []span {
	for _, slashes := range []string{"://", `:\/\/`} {
		for at := strings.Index(line, slashes); at >= 0; {
			scheme := strings.ToLower(line[skipBack(line, at, isLetter):at])
			from := at + len(slashes)
			address, _, another := strings.Cut(line[from:], slashes)
			if another {
				at = from + len(address)
			} else {
				at = -1
			}
			found := userInfo(scheme, addressIn(address))
			if found.to > found.from && !isReference(address[found.from:found.to]) {
				spans = append(spans, span{from + found.from, from + found.to})
			}
		}
	}
	return spans
}

// addressIn ends a URL at a space or a quote, unless that seems to be inside its password.
func addressIn(rest string) string {
	const longestPassword = 64
	address := until(rest, 0, ` "`).text
	_, afterColon, hasColon := strings.Cut(address, ":")
	unfinished := hasColon && isLetter(byteAt(afterColon, 0)) && !strings.ContainsAny(address, "@/")
	more := until(rest, len(address), "@/,")
	if unfinished && byteAt(rest, more.to) == '@' && len(more.text) < longestPassword {
		return rest[:until(rest, more.to, ` "`).to]
	}
	return address
}

// userInfo finds the credential in what follows a URL's scheme. People do not escape their passwords, so one may have
// a slash or an @ in it. In a line that was cut, the @ may have been just beyond the cut.
func userInfo(scheme, address string) span {
	address, _, _ = strings.Cut(address, "@sha256:")
	address, isCut := strings.CutSuffix(address, cutMark)
	authority := until(address, 0, "/?#").text
	colon, at := strings.IndexByte(authority, ':'), lastAt(address)
	if isCut && at <= colon {
		at = len(address)
	}
	switch {
	case strings.HasPrefix(authority, "["): // IPv6
		return span{}
	case colon < 0 || at < colon || isPort(scheme, address[colon+1:at], isCut):
		user := authority[:max(strings.LastIndexByte(authority, '@'), 0)]
		if at == len(authority) && isCut {
			user = authority
		}
		if isToken(scheme, user) {
			return span{0, len(user)}
		}
		return span{}
	case colon+1 == at, looksRandom(address[:colon]):
		return span{0, at}
	}
	return span{colon + 1, at}
}

// isPort reports whether what stands between a colon and an @ is a port and a path, and not a password.
func isPort(scheme, between string, isCut bool) bool {
	const longest = 5
	digits := skip(between, 0, isDigit)
	switch rest := between[digits:]; {
	case digits == 0 || digits > longest:
		return false
	case rest == "":
		return isCut
	case rest[0] == '/':
		return isCut || strings.HasPrefix(scheme, "http") || strings.Contains(rest, "=")
	default:
		return strings.IndexByte("?,;", rest[0]) >= 0
	}
}

// isToken reports whether the user of a URL with no password is a credential.
func isToken(scheme, user string) bool {
	const longestName = 11
	switch {
	case strings.Contains(user, ":"), user == "git", user == "default":
		return false
	case tokenSchemes[scheme]:
		return len(user) > startLength
	}
	return looksRandom(user) || len(user) > longestName && looksLikePassword(user)
}

// lastAt prefers an @ before the query, which may have a mail address in it.
func lastAt(address string) int {
	beforeQuery, query, _ := strings.Cut(address, "?")
	at := strings.LastIndexByte(beforeQuery, '@')
	if at >= 0 && strings.Contains(query, "=") {
		return at
	}
	return strings.LastIndexByte(address, '@')
}
