package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/store"
)

var (
	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)
	entryTime = regexp.MustCompile(`(?m)^\{"t":\d+`)
)

// longRecording repeats a real bad release and its undo every minute, with a line for each quiet second between.
// The lines of last follow them.
func longRecording(t testing.TB, releases int, last string) (path string) {
	const timeLayout = "2006-01-02T15:04:05"
	const interval = time.Minute
	original, err := Open("testdata/version-1.rolltop")
	if err != nil {
		t.Fatal(err)
	}
	lines, _ := io.ReadAll(original.content.from(0))
	var file bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&file, gzip.BestSpeed)
	out := bufio.NewWriter(packer)
	fmt.Fprintln(out, `{"format":"rolltop recording","version":1,"context":"c"}`)
	for release := range releases {
		shift := time.Duration(release) * interval
		shifted := timestamp.ReplaceAllStringFunc(string(lines), func(stamp string) string {
			moment, _ := time.Parse(timeLayout, stamp)
			return moment.Add(shift).Format(timeLayout)
		})
		fmt.Fprint(out, entryTime.ReplaceAllStringFunc(shifted, func(start string) string {
			millis, _ := strconv.ParseInt(strings.TrimPrefix(start, `{"t":`), 10, 64)
			return fmt.Sprint(`{"t":`, millis+shift.Milliseconds())
		}))
		lastQuiet := original.Start.Add(interval - time.Second)
		for quiet := original.End; quiet.Before(lastQuiet); quiet = quiet.Add(time.Second) {
			fmt.Fprintf(out, "{\"t\":%d}\n", quiet.Add(shift).UnixMilli())
		}
	}
	fmt.Fprint(out, last)
	out.Flush()
	packer.Close()
	path = filepath.Join(t.TempDir(), "long.rolltop")
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func story(snapshot *store.Snapshot) (told string) {
	for _, v := range snapshot.Verdicts {
		told += fmt.Sprintln(v.Ref, v.State, v.Since, v.Brief, v.Impact, v.Causes, v.Notes, v.Actions,
			len(v.Gone))
	}
	return told
}

func TestEveryCheckpointPlaysOnAsTheWholeRecordingDoes(t *testing.T) {
	for _, path := range []string{longRecording(t, 2, ""), "../cli/demo/ready-but-broken.rolltop"} {
		whole, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		checkCheckpoints(t, whole)
	}
}

func checkCheckpoints(t *testing.T, whole *Recording) {
	seekable, r := *whole, whole.readerFor(whole.Start)
	for _, transition := range whole.Transitions {
		_ = r.advanceTo(transition.Time)
		seekable.checkpoints = append(seekable.checkpoints, r.clone())
	}
	for _, transition := range whole.Transitions {
		// The later moment goes first, to show that playing on leaves the checkpoint as it was.
		for _, moment := range []time.Time{transition.Time.Add(time.Second), transition.Time} {
			if got, want := story(seekable.At(moment)), story(whole.At(moment)); got != want || want == "" {
				t.Errorf("at %s\ngot  %s\nwant %s", moment, got, want)
			}
		}
	}
}

// inParts reads a recording as Begin does, but hands its parts over when the test says.
func inParts(t *testing.T, path string) (first *Recording, last progress) {
	file, _ := os.ReadFile(path)
	h, lines, _ := unpack(bytes.NewReader(file))
	s := newSurvey(h.Contexts[0], func(part *Recording) {
		if first == nil {
			first = part
		}
	})
	s.partDue = time.Time{}
	err := s.run(lines)
	if first == nil || !first.End.Equal(first.Start) {
		t.Fatalf("the first part is %+v", first)
	}
	return first, progress{&s.recording, err}
}

func TestAReplayPlaysWhileTheRestIsRead(t *testing.T) {
	first, last := inParts(t, longRecording(t, 2, ""))
	rest := make(chan progress)
	first.rest = rest
	p := Replay(t.Context(), func(err error) { t.Error(err) }, first)
	if snapshot := <-p.Snapshots(); len(snapshot.Verdicts) != 1 {
		t.Fatalf("the first frame has %d rollouts", len(snapshot.Verdicts))
	}
	rest <- last
	p.Focus(store.Focus{Everything: true})
	for range len(last.recording.Transitions) + 1 {
		p.NextTransition()
	}
	for snapshot := range p.Snapshots() {
		if snapshot.Now.Equal(last.recording.End) {
			if got, want := snapshot.Verdicts[0], last.recording.Final.Verdicts[0]; got.Impact != want.Impact {
				t.Errorf("got %s, want %s", got.Impact, want.Impact)
			}
			return
		}
	}
}

func TestDamageThatIsFoundLateEndsTheReplayWithItsReason(t *testing.T) {
	first, last := inParts(t, longRecording(t, 1, "{oops\n"))
	rest, failures := make(chan progress), make(chan error)
	first.rest = rest
	Replay(t.Context(), func(err error) { failures <- err }, first)
	rest <- last
	if err := <-failures; !strings.Contains(err.Error(), "damaged (line ") {
		t.Error(err)
	}
}

// A release fails and is undone every minute for six hours.
func BenchmarkSixHours(b *testing.B) {
	path := longRecording(b, 360, "")
	b.Run("first frame", func(b *testing.B) {
		for b.Loop() {
			ctx, stop := context.WithCancel(b.Context())
			first, err := Begin(ctx, path)
			if err != nil {
				b.Fatal(err)
			}
			<-Replay(ctx, func(error) {}, first).Snapshots()
			stop()
		}
	})
	b.Run("seek", func(b *testing.B) {
		whole, err := open(b.Context(), path, func(*Recording) {})
		if err != nil {
			b.Fatal(err)
		}
		t, slowest := newTrack(whole), time.Duration(0)
		for seeks := 1; b.Loop(); seeks++ {
			transition := whole.Transitions[len(whole.Transitions)-1-seeks%len(whole.Transitions)]
			began := time.Now()
			t.position = transition.Time
			t.snapshot(store.Focus{Rollout: transition.Rollout})
			slowest = max(slowest, time.Since(began))
		}
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
		b.ReportMetric(float64(memory.HeapAlloc>>20), "heap-MiB")
		b.ReportMetric(float64(len(whole.checkpoints)), "checkpoints")
	})
}
