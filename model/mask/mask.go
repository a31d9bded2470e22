// Package mask hides values that look like credentials.
package mask

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

const prefix = "[masked:"

// Equal values get equal masks, so a diff still shows a change. The key is never stored, so a mask cannot be guessed back.
var key = []byte(rand.Text())

const credentialWords = `passw(?:or)?d|passphrase|secret|token|credentials?|(?:api|access|private|signing|encryption|license|master|account)[_.-]?key`

var (
	credentialName = regexp.MustCompile(`(?i)` + credentialWords + `|(?:^|[_.-])(?:pass|pwd|pw|key|auth|authorization|cookie|salt|dsn|pat)$`)
	// Such a name says where a credential is or how long it lasts, not what it is.
	pointerName = regexp.MustCompile(`(?i)[_.-](?:file|path|dir|name|ttl|timeout|expiry|enabled|length|url|endpoint)$`)
	// In each pattern the first group is the credential.
	credentialShapes = []*regexp.Regexp{
		regexp.MustCompile(`://[^\s:/@]*:((?:\d*[^\d\s/]\S*|\d+))@`), // digits and then a slash are a port
		regexp.MustCompile(`(?im)^\s*[\w.-]*(?:` + credentialWords + `): +(\S+)$`),
		regexp.MustCompile(`\bcurl .*?(?:-u|--user) +[^\s:]+:(\S+)`),
		regexp.MustCompile(`\b(?:mysql|mariadb)\w* (?:.*? )?-p(\S+)`),
		regexp.MustCompile(`\b\w+:([^\s/@]+)@tcp\(`),
		regexp.MustCompile(`(?i)(?:` + credentialWords + `|\bpwd|[_-]pass|_key|[?&](?:sig|key))=("[^"]+"|'[^']+'|[^\s&;"']+)`),
		regexp.MustCompile(`(?i)(?:` + credentialWords + `)"\s*:\s*"([^"]+)"`),
		regexp.MustCompile(`(?i)(?:^|\s)--?[\w-]*(?:` + credentialWords + `|requirepass) +("[^"]+"|'[^']+'|[^\s-]\S*)`),
		regexp.MustCompile(`\b(?:Bearer|Basic) +([\w.~+/=-]{8,})`),
		regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|AKIA[0-9A-Z]{16}|(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|sk-|AIza)[\w-]{16,})`),
		regexp.MustCompile(`hooks\.slack\.com/services/([\w/]+)`),
		regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----.*)`),
	}
	credentialFlag = regexp.MustCompile(`(?i)^--?[\w.-]*(?:` + credentialWords + `|pass)$`)
)

func hide(value string) string {
	if value == "" || strings.HasPrefix(value, prefix) {
		return value
	}
	sum := hmac.New(sha256.New, key)
	sum.Write([]byte(value))
	return fmt.Sprintf("%s%x]", prefix, sum.Sum(nil)[:3])
}

// Text hides the credentials in free text: passwords in URLs, token=… and well-known key formats.
func Text(s string) string {
	for _, shape := range credentialShapes {
		matches := shape.FindAllStringSubmatchIndex(s, -1)
		for i := len(matches) - 1; i >= 0; i-- {
			from, to := matches[i][2], matches[i][3]
			if !strings.HasPrefix(s[from:to], "$") { // a reference to a variable, not its value
				s = s[:from] + hide(s[from:to]) + s[to:]
			}
		}
	}
	return s
}

// Named hides the whole of a value whose name suggests a credential, and otherwise what Text hides.
func Named(name, value string) string {
	harmless := value == "true" || value == "false" || strings.HasPrefix(value, "$(") && strings.HasSuffix(value, ")")
	if credentialName.MatchString(name) && !pointerName.MatchString(name) && !harmless {
		return hide(value)
	}
	return Text(value)
}

// Lines returns a masked copy of a log.
func Lines(lines []string) (masked []string) {
	for _, line := range lines {
		masked = append(masked, Text(line))
	}
	return masked
}
