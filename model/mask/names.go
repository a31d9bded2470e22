package mask

import (
	"strings"
)

// A sense is what a name says about its value.
type sense int

const (
	innocent sense = iota
	// vague names, such as KEY_VAULT, have a credential only if the value looks like one.
	vague
	credential
	// password names are so plain that even a word or a small number after them is a credential.
	password
)

type wordSet map[string]bool

func setOf(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// stems count anywhere in a word, as in PGPASSWORD.
	stems = []struct {
		text  string
		sense sense
	}{
		{"password", password}, {"passwd", password}, {"passphrase", password}, {"passcode", password},
		{"secret", credential}, {"token", credential}, {"credential", credential}, {"apikey", credential},
	}
	// weakWords mean a credential in REDIS_AUTH, but seldom at the start of a name, as in AUTH_REALM.
	weakWords = setOf(`key keys auth authorization cookie salt pepper dsn pat pin psk jwt bearer creds cred hmac sig
		signature mnemonic sessionid masterauth`)
	// vagueWords are only sometimes about a credential.
	vagueWords = setOf(`license licence seed totp otp`)
	// descriptions, after the word for a credential, say that the value is only about one.
	descriptions = setOf(`file files filename path dir directory folder location mount volume sock socket name names
		namespace ref arn url uri endpoint hostname port addr address upstream domain region issuer audience realm
		scope scopes type kind mode method methods scheme strategy policy format encoding algorithm alg serializer
		deserializer version field param prefix suffix pattern regex ttl timeout expiry expires expiration lifetime
		age interval period duration rate cron schedule seconds ms minutes hours days length len size bits count
		limit min max rounds cost attempts retries level enabled disabled required stdin secure samesite error err
		exception warning status result checksum through izer izers ize ary less`)
	// holders may say whose credential it is, as in PASSWORD_USER1, or what the value is instead, as in AUTH_USER.
	holders = setOf(`user username login email role host server service svc store source manager provider backend
		header`)
	// variants only tell one credential from another.
	variants = setOf(`prod production staging stage dev test base value old new current previous primary secondary`)
	// switches begin the name of a setting that turns something on or off.
	switches = setOf(`no enable disable use skip allow ask has is automount`)
	// Before "key", these make it a key to look things up by, or another word altogether.
	lookupKeys = setOf(`cache sort partition routing shard hash range foreign unique idempotency topology label
		annotation taint object row group lock message dedup public pub mon don tur hoc joc whis hot val p f`)
	// Before "secret", these make it the name of a Secret in the cluster.
	secretKinds = setOf(`tls cert certificate ca existing pull`)
	// Before "pass", these make another word.
	otherPasses = setOf(`by com sur over under multi encom tres proxy fastcgi uwsgi grpc`)
)

// A name is what has been read from the name of a variable, flag, header or field.
type name struct {
	sense sense
	// word is the one that suggests a credential, in lower case.
	word string
	// last says that no word follows it, and lone that it is the only one.
	last, lone bool
}

// readName looks at the words of a name wherever they stand: DB_PASS_PROD, dbPass and DBPASS are alike.
func readName(s string) name {
	var n name
	previous, isSwitch := "", false
	for word, rest := nextWord(s); word != ""; word, rest = nextWord(rest) {
		found := senseOf(previous, word)
		switch {
		case previous == "" && switches[word]:
			isSwitch = true
		case found != innocent:
			n = name{sense: max(found, n.sense), word: word, last: true, lone: previous == ""}
		case n.sense == innocent:
		case variants[word]:
			n.lone = false
		case descriptions[word], word == "id" && (previous == "key" || previous == "client"):
			n = name{}
		case holders[word], n.lone && weakWords[n.word]:
			n = name{sense: vague, word: n.word}
		default:
			n.last, n.lone = false, false
		}
		previous = word
	}
	if isSwitch {
		n.sense = min(n.sense, vague)
	}
	return n
}

// nextWord splits at anything but a letter, and where camel case begins a word.
func nextWord(s string) (word, rest string) {
	from := 0
	for from < len(s) && !isLetter(s[from]) {
		from++
	}
	to := min(from+1, len(s))
	for ; to < len(s) && isLetter(s[to]); to++ {
		beforeLower := to+1 < len(s) && isLower(s[to+1])
		if isUpper(s[to]) && (isLower(s[to-1]) || beforeLower) {
			break
		}
	}
	return strings.ToLower(s[from:to]), s[to:]
}

func lastWord(s string) (last string) {
	for word, rest := nextWord(s); word != ""; word, rest = nextWord(rest) {
		last = word
	}
	return last
}

func senseOf(previous, word string) sense {
	if strings.TrimSuffix(word, "s") == "secret" && secretKinds[previous] {
		return innocent
	}
	for _, stem := range stems {
		_, after, found := strings.Cut(word, stem.text)
		if found && !descriptions[after] {
			return stem.sense
		}
	}
	for _, ending := range []string{"prod", "base"} { // DBPASSPROD
		word = strings.TrimSuffix(word, ending)
	}
	if before, found := strings.CutSuffix(word, "key"); found {
		if lookupKeys[before] || before == "" && lookupKeys[previous] {
			return innocent
		}
		return credential
	}
	if before, found := strings.CutSuffix(word, "pass"); found {
		switch {
		case otherPasses[before], before == "" && otherPasses[previous]:
			return innocent
		case before == "" && previous == "": // a test or a loop has passes too
			return credential
		}
		return password
	}
	switch {
	case strings.HasSuffix(word, "pw"), strings.HasSuffix(word, "pwd"), word == "pswd", word == "psw":
		return password
	case weakWords[word]:
		return credential
	case vagueWords[word]:
		return vague
	}
	return innocent
}

// hides reports whether a value under this name is a credential.
func (n name) hides(value string) bool {
	switch {
	case n.sense == innocent, isHarmless(value):
		return false
	case (n.sense != password || !n.last) && isPlainPath(value):
		return false
	case n.sense == vague:
		return looksRandom(value) || looksLikePassword(value)
	case n.sense == credential && weakWords[n.word] && strings.Contains(value, "://"):
		return false // so that only the password goes from a DSN
	case n.sense == credential && isNumber(value):
		counts := strings.HasSuffix(n.word, "s") && n.word != "pass" // MAX_TOKENS
		return !counts && n.last && len(value) > 3
	}
	return true
}
