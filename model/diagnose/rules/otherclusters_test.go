package rules_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
)

// otherClusters has recordings of the lab that were edited to show clouds, runtimes and versions which it cannot run.
// Its expectations are model-labelled.
const otherClusters = "testdata/other-clusters/"

func otherCluster(t *testing.T, name string) *store.Snapshot {
	t.Helper()
	played, err := recording.Open(otherClusters + name + ".rolltop")
	if err != nil {
		t.Fatal(err)
	}
	return played.Final
}

func TestOtherClustersGetTheirVerdicts(t *testing.T) {
	table, err := os.ReadFile(otherClusters + "expected.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		name, states, must, never := fields[0], fields[1], fields[2], fields[3]
		snapshot := otherCluster(t, name)
		v := snapshot.Verdicts[0]
		said := append([]string{v.Impact, v.Hold}, v.Notes...)
		for _, cause := range v.Causes {
			said = append(said, cause.Summary)
		}
		next, _ := wording.Next(v, snapshot.Now, wording.Hints{})
		told := strings.Join(append(said, "NEXT", next), " ")
		says := func(pattern string) bool { return regexp.MustCompile("(?i)" + pattern).MatchString(told) }
		if !regexp.MustCompile(states).MatchString(string(v.State)) || !says(must) || never != "-" && says(never) {
			t.Errorf("%s is %s; want %s, with /%s/ and without /%s/: %s", name, v.State, states, must, never, told)
		}
	}
}
