package text

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
)

func TestClean(t *testing.T) {
	for raw, want := range map[string]string{
		"\x1b[31mred\x1b[0m":                  "red",
		"\x1b]0;title\aafter":                 "after",
		"\x1b]0;never ended FATAL":            "]0;never ended FATAL",
		"a\u202eb\u2066c\u009b2Jd\a\b":        "abcd",
		"tab\tand\r\nline":                    "tab and  line",
		"\xff\xfe設定 e\u0301 👩\u200d💻 ✔\ufe0f": "�設定 e\u0301 👩💻 ✔",
	} {
		if got := Clean(raw); got != want {
			t.Errorf("Clean(%q) = %q, want %q", raw, got, want)
		}
	}
}

func noise(random *rand.Rand) string {
	pieces := []string{"\x1b", "[", "]", "0;", "m", "\a", "\\", "\u009b", "\xc2", "\x9b", "\u202e", "\n", "設", "'", `"`, "$(id)", "`", " ", ";", "*", "a", "\x00", "!", "~"}
	var s strings.Builder
	for range random.IntN(12) {
		s.WriteString(pieces[random.IntN(len(pieces))])
	}
	return s.String()
}

func TestCleanTextIsPrintableAndStaysAsItIs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		raw := noise(random)
		clean := Clean(raw)
		if !utf8.ValidString(clean) || strings.ContainsFunc(clean, func(r rune) bool { return !unicode.IsPrint(r) }) || Clean(clean) != clean {
			t.Fatalf("Clean(%q) = %q", raw, clean)
		}
	}
}

func TestAShellReadsEachArgumentAsOneLiteralWord(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	random := rand.New(rand.NewPCG(2, 2))
	words, want := []string{"printf", `%s\n`}, ""
	for range 500 {
		words = append(words, noise(random))
		want += Clean(words[len(words)-1]) + "\n"
	}
	if got, err := exec.Command("sh", "-c", Command(words...)).Output(); err != nil || string(got) != want {
		t.Errorf("%v: got %q, want %q", err, got, want)
	}
}

func TestDurations(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Minute: "0s 0s", 59 * time.Second: "59s 59s", 232 * time.Second: "3m 3m 52s", time.Hour: "1h 1h", 47*time.Hour + time.Minute: "47h 47h 1m", 73 * time.Hour: "3d 3d",
	} {
		if got := Age(d) + " " + Span(d); got != want {
			t.Errorf("%s is %q, want %q", d, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	if got := Nearest("Chekout", []string{"cart", "checkout-v2", "checkout", "chekout-canary"}); !slices.Equal(got, []string{"checkout", "chekout-canary"}) {
		t.Error(got)
	}
}
