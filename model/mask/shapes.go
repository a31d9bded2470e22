package mask

import (
	"regexp"
	"strings"
)

// cutMark ends a line of which the rest has been dropped.
const cutMark = "…"

var (
	// tokenPrefixes begin the tokens of well-known services. "eyJ" begins any JWT.
	tokenPrefixes = strings.Fields(`eyJ AKIA ASIA AIza ya29. ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- xoxb- xoxp-
		xoxr- xoxs- xapp- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ sk-ant- sk-proj- hvs. dckr_pat_ SG. AGE-SECRET-KEY-`)
	// In each pattern the first group is the credential. A line must have the hint for the pattern to be tried.
	patterns = []struct {
		hint    string
		pattern *regexp.Regexp
	}{
		{"@", regexp.MustCompile(`(?:^|[\s="'])[\w.-]+:([^\s/"][^\s"]*)@(?:\w*\(|[\w.-]+(?::\d+\b|/))`)},
		{"jdbc:oracle:", regexp.MustCompile(`jdbc:oracle:\w+:\w+/(\S+)@`)},
		{"hooks.slack.com/", regexp.MustCompile(`hooks\.slack\.com/\w+/([\w/]+)`)},
		{"/webhook", regexp.MustCompile(`(?:/api/webhooks/\d+|\.office\.com/webhook\w*)/([\w@/-]+)`)},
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
	if strings.HasPrefix(word, "sk-") && (looksRandom(word) || !strings.Contains(word[len("sk-"):], "-")) {
		return 0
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
			scheme := line[len(strings.TrimRight(line[:at], "abcdefghijklmnopqrstuvwxyz")):at]
			from := at + len(slashes)
			address, _, another := strings.Cut(line[from:], slashes)
			if another {
				at = from + len(address)
			} else {
				at = -1
			}
			found := userInfo(scheme, until(address, 0, ` "`).text)
			if found.to > found.from && !isReference(address[found.from:found.to]) {
				spans = append(spans, span{from + found.from, from + found.to})
			}
		}
	}
	return spans
}

// userInfo finds the credential in what follows a URL's scheme. People do not escape their passwords, so one may have
// a slash or an @ in it.
func userInfo(scheme, address string) span {
	address, _, _ = strings.Cut(address, "@sha256:")
	authority := until(address, 0, "/?#").text
	colon, at := strings.IndexByte(authority, ':'), lastAt(address)
	if strings.HasPrefix(authority, "[") { // IPv6
		return span{}
	}
	uncut, isCut := strings.CutSuffix(address, cutMark)
	if isCut && at < max(colon, 0) && (colon >= 0 || authority == address) {
		at = len(uncut)
	}
	if colon >= 0 && colon < at {
		afterDigits := skip(address, colon+1, isDigit)
		isPort := afterDigits > colon+1 && strings.IndexByte("/?,;", byteAt(address, afterDigits)) >= 0
		switch {
		case isPort:
		case colon+1 == at, looksRandom(address[:colon]):
			return span{0, at}
		default:
			return span{colon + 1, at}
		}
	}
	if at != len(uncut) || !isCut {
		at = strings.LastIndexByte(authority, '@')
	}
	user := address[:max(at, 0)]
	if !strings.ContainsAny(user, ":/") && (looksRandom(user) || tokenSchemes[scheme] && user != "git") {
		return span{0, len(user)}
	}
	return span{}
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
