package list

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestLongContextNamesAreShortenedButKeptApart(t *testing.T) {
	const eks = "arn:aws:eks:%s:123456789012:cluster/%s"
	for want, names := range map[string][]string{
		"prod-eu prod-us":      {"prod-eu", "prod-us"},
		"eu-west-1 us-east-2":  {fmt.Sprintf(eks, "eu-west-1", "live"), fmt.Sprintf(eks, "us-east-2", "live")},
		"blue green":           {fmt.Sprintf(eks, "eu-west-1", "blue"), fmt.Sprintf(eks, "eu-west-1", "green")},
		"production 2nd-stage": {"gke_acme_europe-west1_production", "gke_acme_europe-west1_2nd-stage"},
	} {
		if got := strings.Join(shortNames(names), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	words := []string{"prod", "-", "eu", ":", "123456789012", "/", "設定", "cluster"}
	for range 2000 {
		var names []string
		for range 2 + random.IntN(3) {
			var name string
			for range 1 + random.IntN(9) {
				name += words[random.IntN(len(words))]
			}
			names = append(names, name)
		}
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		short := slices.Compact(slices.Sorted(slices.Values(shortNames(names))))
		if len(short) != len(names) || short[0] == "" {
			t.Fatalf("%q became %q", names, short)
		}
	}
}
