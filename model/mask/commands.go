package mask

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// passwordFlags are the short flags that take a password in these programs. In any other, -p may.
	passwordFlags = map[string]string{
		"redis-cli": "-a", "valkey-cli": "-a", "keydb-cli": "-a", "redis-benchmark": "-a",
		"ldapsearch": "-w", "ldapadd": "-w", "ldapmodify": "-w", "ldapwhoami": "-w",
		"sqlcmd": "-P", "bcp": "-P", "ipmitool": "-P",
	}
	// In these programs, -p is surely a password, even a number or a word.
	passwordPrograms = setOf(`mysql mysqladmin mysqldump mariadb mariadb-admin mariadb-dump sshpass mongo mongosh
		mongodump mongorestore cqlsh login`)
	// In these, it is something else.
	otherPrograms = setOf(`mkdir cp install ps tar rsync scp ssh netstat ss kubectl oc mktemp read command cargo
		patch pytest tsc make iptables`)
	userFlags = setOf(`-u -su -sSu -U --user --proxy-user --username`)
	ports     = regexp.MustCompile(`^(\d{1,5}|[\d.]+(:\d+)+)(/tcp|/udp)?$`)
)

// A command follows the words of a command line, since a word's meaning depends on those before it.
type command struct {
	program, previous string
	// inText says that the words are those of a line, which may not be a command at all.
	inText bool
}

// credentialIn takes the next word, and returns where in it a credential begins, or -1.
func (c *command) credentialIn(word string) int {
	flag := c.previous
	c.previous = word
	switch {
	case word == "&&", word == "||", word == "|", word == ";", word == "--":
		c.program = ""
		return -1
	case strings.HasPrefix(word, "-") && !isDashedPassword(flag, word):
		return c.attachedTo(word)
	case userFlags[flag]:
		return afterUser(word)
	case c.takesPassword(flag, word):
		return 0
	}
	base := word[strings.LastIndexByte(word, '/')+1:]
	if passwordFlags[base] != "" || passwordPrograms[base] || otherPrograms[base] {
		c.program = base
	}
	return -1
}

// isDashedPassword tells a password that begins with a dash from the next flag.
func isDashedPassword(flag, word string) bool {
	return !strings.HasPrefix(word, "--") && looksMadeUp(word) && readName(flag).sense == password
}

func (c *command) takesPassword(flag, word string) bool {
	switch {
	case !strings.HasPrefix(flag, "-") || !all(flag, isInName):
		return false
	case flag == passwordFlags[c.program], flag == "-p" && passwordPrograms[c.program]:
		return !isHarmless(word)
	case flag == "-p":
		isOtherThing := ports.MatchString(word) || strings.IndexByte("/.{[", byteAt(word, 0)) >= 0
		isPortVariable := strings.HasPrefix(word, "$") && strings.Contains(word, "PORT")
		isPlainWord := variants[word] || c.inText && isWord(word) && len(word) <= shortestKnown
		mayTakeOne := c.program == "" || looksLikePassword(word) && count(word, isUpper) > 0
		return mayTakeOne && !isOtherThing && !isPortVariable && !isPlainWord && !isHarmless(word)
	}
	return readName(flag).hides(word)
}

// attachedTo finds the credential in -pSECRET and --user=admin:SECRET.
func (c *command) attachedTo(word string) int {
	flag, user, _ := strings.Cut(word, "=")
	if userFlags[flag] && afterUser(user) >= 0 {
		return len(flag+"=") + afterUser(user)
	}
	if strings.HasPrefix(word, "-u") && flag == word {
		return afterUser(word)
	}
	attached, found := strings.CutPrefix(word, "-p")
	attached = strings.Trim(attached, `="'`)
	likely := passwordPrograms[c.program] || c.program == "" && looksMadeUp(attached)
	if found && likely && !isHarmless(attached) {
		return len("-p")
	}
	return -1
}

// afterUser finds the password in admin:SECRET, but not the group in 1000:1000 or app:app.
func afterUser(word string) int {
	user, rest, found := strings.Cut(word, ":")
	isGroup := user == rest || rest == "nogroup" || rest == "users" || isNumber(user) && isNumber(rest)
	if !found || isGroup || strings.HasPrefix(rest, "//") || isHarmless(rest) {
		return -1
	}
	return len(user + ":")
}

// argument masks one word of a command that is given as a list.
func (m *masker) argument(c *command, word string) string {
	flag := c.previous
	if from := c.credentialIn(word); from >= 0 {
		return word[:from] + m.hide(word[from:])
	}
	label, value, isPair := strings.Cut(word, "=")
	isScript := !strings.HasPrefix(word, "-") && strings.HasPrefix(flag, "-") && strings.HasSuffix(flag, "c") // sh -ec
	if isPair && all(label, isInName) && !isScript && readName(label).hides(value) {
		return label + "=" + m.hide(value)
	}
	return m.setting(flag, word)
}

// appendArguments finds the credentials of commands that are written out in a line.
func appendArguments(spans []span, line string) []span {
	hasFlag := func(start string) bool { return strings.Contains(line, start) }
	if !slices.ContainsFunc([]string{" -", `"-`, "'-"}, hasFlag) && !strings.HasPrefix(line, "-") {
		return spans
	}
	c := command{inText: true}
	isGap := func(c byte) bool { return strings.IndexByte(" ,[", c) >= 0 } // a list may be printed as JSON
	for at := skip(line, 0, isGap); at < len(line); at = skip(line, at, isGap) {
		word := shellWordAt(line, at, strings.HasPrefix(c.previous, "-"))
		if line[at] == ';' {
			word = valueIn(line, at, at+1)
		}
		from := c.credentialIn(word.text)
		if from >= 0 {
			spans = append(spans, span{word.from + from, word.to})
		}
		if from < 0 && word.quoted && strings.Contains(word.text, " ") { // sh -c "a command of its own"
			at = word.from
			continue
		}
		at = max(word.to+len(quoteAt(line, word.to)), at+1)
	}
	return spans
}

// shellWordAt takes a quoted word whole only where it may be a flag's value, or is an item of a list.
func shellWordAt(line string, at int, afterFlag bool) value {
	quote := quoteAt(line, at)
	from := at + len(quote)
	if quote != "" && afterFlag {
		return valueAt(line, at)
	}
	to := from
	for ; to < len(line) && line[to] != ' '; to++ {
		if isQuote(line[to]) && strings.IndexByte(",]}", byteAt(line, to+1)) >= 0 {
			break
		}
		if to == from+len("-p") && line[from:to] == "-p" && isQuote(line[to]) && quote == "" { // -p'a secret'
			return valueIn(line, from, min(valueAt(line, to).to+1, len(line)))
		}
	}
	return valueIn(line, from, from+len(trimPunctuation(line[from:to])))
}
