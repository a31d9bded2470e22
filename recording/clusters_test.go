package recording_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/store"
)

// This file is of two real clusters, and is never recorded again. The link of the second is cut, and then a release
// fails in the first.
const versionTwo = "testdata/version-2.rolltop"

func TestVersionTwoOpensWhole(t *testing.T) {
	played, err := recording.Open(versionTwo)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range played.Clusters() {
		v := c.Final.Verdicts[0]
		got = append(got, fmt.Sprint(c.Context, " ", c.Final.Link.State, " ", len(c.Final.Verdicts), " ", v.Ref, " ",
			v.State, " ", v.Actions, " ", c.Cut))
	}
	want := []string{
		"prod-eu live 2 deployment/checkout stuck [] false",
		"prod-us stale 2 deployment/checkout complete [restart: applied] false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestOneClusterIsWrittenAsSeveralAre(t *testing.T) {
	for _, contexts := range [][]string{{"eu"}, {"eu", "us"}} {
		synctest.Test(t, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "file")
			recorder, err := recording.Create(path, contexts...)
			if err != nil {
				t.Fatal(err)
			}
			recorder.Record(time.UnixMilli(5), store.MaskedChange{})
			if err := recorder.Close(); err != nil {
				t.Fatal(err)
			}
			file, _ := os.ReadFile(path)
			want := fmt.Sprintf(`{"format":"rolltop recording","version":2,"contexts":["%s"]}`+"\n"+`{"at":%d,"t":5}`+"\n",
				strings.Join(contexts, `","`), time.Now().UnixMilli())
			if got := string(unpacked(t, file)); got != want {
				t.Errorf("%v is written as:\n%s", contexts, got)
			}
		})
	}
}

// together makes one file of recordings that were made at different times, as if their clusters' clocks differed.
func together(t *testing.T, names ...string) []byte {
	var lines [][]byte
	for cluster, name := range names {
		_, content, _ := bytes.Cut(unpacked(t, recordings.Bytes(t, name)), []byte("\n"))
		end := recordings.Open(t, name).End.UnixMilli()
		for line := range bytes.Lines(content) {
			var stamp struct{ T int64 }
			if err := json.Unmarshal(line, &stamp); err != nil {
				t.Fatal(err)
			}
			const recordersEnd = 1_000_000_000
			lines = append(lines, fmt.Appendf(nil, `{"cluster":%d,"at":%d,%s`, cluster, recordersEnd+stamp.T-end, line[1:]))
		}
	}
	return packed(slices.Insert(lines, 0, []byte(headerOfTwo))...)
}

func TestEachClusterIsJudgedAsItWouldBeAloneAndByItsOwnClock(t *testing.T) {
	names := []string{"crash-bad-env", "healthy"}
	played, err := recording.Read(bytes.NewReader(together(t, names...)))
	if err != nil {
		t.Fatal(err)
	}
	for i, cluster := range played.Clusters() {
		alone := recordings.Open(t, names[i])
		if !slices.Equal(cluster.Transitions, alone.Transitions) || !cluster.End.Equal(alone.End) {
			t.Errorf("%s has %v to %s, and alone %v to %s",
				names[i], cluster.Transitions, cluster.End, alone.Transitions, alone.End)
		}
		if length := cluster.End.Sub(cluster.Start); length != played.End.Sub(played.Start) || length > time.Hour {
			t.Errorf("%s is %s long", names[i], length)
		}
	}
}

func TestAClusterThatNeverAnsweredIsKeptWithItsReason(t *testing.T) {
	file := packed([]byte(headerOfTwo + `{"at":1000,"t":5000}` + "\n" +
		`{"cluster":1,"at":1000,"link":{"state":"stale","problem":"no answer"}}` + "\n"))
	played, err := recording.Read(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if dead := played.Clusters()[1].Final; dead.Context != "us" || dead.Link.Problem != "no answer" {
		t.Errorf("%+v", dead)
	}
}

func TestAFileOfSeveralThatIsCutShortOpens(t *testing.T) {
	file, err := os.Open(versionTwo)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	info, _ := file.Stat()
	played, err := recording.Read(io.LimitReader(file, info.Size()*2/3))
	if err != nil {
		t.Fatal(err)
	}
	for _, cluster := range played.Clusters() {
		if !cluster.Cut || len(cluster.Final.Verdicts) == 0 {
			t.Errorf("%s: cut is %v, with %d rollouts", cluster.Context, cluster.Cut, len(cluster.Final.Verdicts))
		}
	}
}

func TestAJumpMovesEveryClusterAlike(t *testing.T) {
	played, err := recording.Open(versionTwo)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		player := recording.Replay(t.Context(), func(err error) { t.Error(err) }, played.Clusters()...)
		stops := map[time.Duration]bool{}
		for range 30 {
			player.NextTransition()
			synctest.Wait()
			eu, us := <-player.Clusters()[0].Snapshots(), <-player.Clusters()[1].Snapshots()
			if *eu.Playback != *us.Playback || eu.Context != "prod-eu" || us.Context != "prod-us" {
				t.Fatalf("%s is at %+v, and %s at %+v", eu.Context, eu.Playback, us.Context, us.Playback)
			}
			stops[eu.Playback.Position] = true
		}
		for _, cluster := range played.Clusters() {
			last := cluster.Transitions[len(cluster.Transitions)-1]
			if !stops[last.Time.Sub(cluster.Start)] {
				t.Errorf("it never stopped at %+v of %s", last, cluster.Context)
			}
		}
	})
}
