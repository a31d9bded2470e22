package recording_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/store"
)

const header = `{"format":"rolltop recording","version":1,"context":"c"}` + "\n"

const headerOfTwo = `{"format":"rolltop recording","version":2,"contexts":["eu","us"]}` + "\n"

func packed(parts ...[]byte) []byte {
	var out bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	for _, part := range parts {
		_, _ = packer.Write(part) // into memory
	}
	packer.Close()
	return out.Bytes()
}

func unpacked(t testing.TB, recording []byte) []byte {
	unpacker, err := gzip.NewReader(bytes.NewReader(recording))
	if err != nil {
		t.Fatal(err)
	}
	lines, _ := io.ReadAll(unpacker)
	return lines
}

// This file was written by the first release. It is never recorded again.
func versionOne(t *testing.T) *recording.Recording {
	played, err := recording.Open("testdata/version-1.rolltop")
	if err != nil {
		t.Fatal(err)
	}
	return played
}

func TestVersionOneOpensWhole(t *testing.T) {
	played := versionOne(t)
	first, last := played.Transitions[0], played.Transitions[len(played.Transitions)-1]
	if played.Cut || first.State != model.Stuck || first.Cause != "out-of-memory" || last.State != model.Complete {
		t.Errorf("%+v", played.Transitions)
	}
	stuck := played.At(played.DemoStart())
	sources := map[model.Source]bool{}
	for query, answer := range stuck.Answers {
		sources[query.Source] = sources[query.Source] || len(answer.Lines)+len(answer.Manifest.JSON())+len(answer.Usage) > 0
	}
	v, final := stuck.Verdicts[0], played.Final.Verdicts[0]
	got := fmt.Sprint(v.Impact, "; ", v.Causes[0].Log, "; ", podspec.Summarize(v.Changes), "; ",
		len(v.AllEvents()) > 0, "; ", final.Actions, "; ", len(final.Gone),
		sources[model.Manifest], sources[model.LogStream], sources[model.Metrics])
	const want = "8 of 10 available, all on revision 1; loading the price catalogue into memory; " +
		"app: memory limit 256Mi → 64Mi, image v41 → v42; true; [undo to revision 1: applied]; 5 true true true"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAFileCutAnywhereOpensOrSaysWhyNot(t *testing.T) {
	whole, opened := recordings.Bytes(t, "crash-bad-env"), 0
	for size := 0; size < len(whole); size += 29 {
		played, err := recording.Read(bytes.NewReader(whole[:size]))
		switch {
		case err == nil && played.Cut:
			opened++
		case err == nil || opened > 0:
			t.Fatalf("at %d of %d bytes: %v", size, len(whole), err)
		}
	}
	if opened == 0 {
		t.Error("none opened")
	}
}

func TestWhatCannotBePlayedIsRefusedWithItsReason(t *testing.T) {
	flipped := recordings.Bytes(t, "healthy")
	flipped[len(flipped)-6] ^= 1
	bomb := append(packed([]byte(header)), bytes.Repeat(packed(make([]byte, 1<<20)), recording.MaxUnpacked>>20+1)...)
	for _, c := range []struct {
		file []byte
		want string
	}{
		{nil, "not a rolltop recording"}, {[]byte("kind: Pod"), "not a rolltop recording"},
		{packed([]byte("a log\n")), "not a rolltop recording"},
		{packed([]byte(strings.Replace(header, "1", "3", 1))), "format version 3, and this rolltop reads up to 2"},
		{packed([]byte(strings.Replace(header, "1", "2", 1))), "it names 0 clusters"},
		{packed([]byte(headerOfTwo)), "before anything was seen"},
		{packed([]byte(headerOfTwo + "{}\n{oops\n")), "damaged (line 3"},
		{packed([]byte(headerOfTwo + `{"cluster":2}` + "\n")), "line 2 is of a cluster that"},
		{packed([]byte(headerOfTwo + `{"cluster":-1}` + "\n")), "line 2 is of a cluster that"},
		{packed([]byte(header)), "before anything was seen"},
		{packed([]byte(header + "{}\n{oops\n")), "damaged (line 3"},
		{flipped, "damaged"}, {bomb, "limit of 256 MiB"},
	} {
		if _, err := recording.Read(bytes.NewReader(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// readsWithoutCrashing also fails for a panic that Read has caught.
func readsWithoutCrashing(t *testing.T, file []byte) {
	t.Helper()
	played, err := recording.Read(bytes.NewReader(file))
	if errors.Is(err, recording.ErrCrashed) {
		t.Error(err)
	}
	if err == nil && played.End.Before(played.Start) {
		t.Errorf("it ends at %s, before it starts at %s", played.End, played.Start)
	}
}

var fuzzSeeds = []string{"crash-bad-env", "rc-rolling-update-stall", "sts-undo-trap", "pvc-unbound", "ds-crash"}

func FuzzRead(f *testing.F) {
	for _, name := range fuzzSeeds {
		f.Add(unpacked(f, recordings.Bytes(f, name)))
	}
	f.Fuzz(func(t *testing.T, lines []byte) {
		readsWithoutCrashing(t, lines)
		readsWithoutCrashing(t, packed(lines))
	})
}

// A fuzzer of bytes seldom keeps JSON valid. This renames one key throughout, so that the field is missing.
func TestNoMissingFieldCrashesAReplay(t *testing.T) {
	keys := regexp.MustCompile(`"\w+":[{\[]`)
	for _, name := range fuzzSeeds {
		lines := unpacked(t, recordings.Bytes(t, name))
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys.FindAllString(string(lines), -1)))) {
			t.Run(name+"/"+key, func(t *testing.T) {
				readsWithoutCrashing(t, packed(bytes.ReplaceAll(lines, []byte(key), []byte(`"no-`+key[1:]))))
			})
		}
	}
}

func TestTheRecorderWritesNoCredential(t *testing.T) {
	const password = "opensesame"
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{
		Name: "kept", Env: []corev1.EnvVar{{Name: "DB_PASSWORD", Value: password}},
		Args: []string{"--token=" + password},
	}}}}
	manifest, _ := json.Marshal(pod)
	answer := func(source model.Source, answer model.Answer) store.Change {
		return store.Change{Query: &model.Query{Source: source}, Answer: &answer}
	}
	message := "kept: postgres://app:" + password + "@db"
	for name, change := range map[string]store.Change{
		"an object":    {Put: pod},
		"an event":     {Put: &corev1.Event{Message: message}},
		"an answer":    answer(model.ObjectWatch, model.Answer{Objects: []model.Object{pod}}),
		"a manifest":   answer(model.Manifest, model.Answer{Manifest: mask.RawDocument(manifest)}),
		"a log":        answer(model.ExitLog, model.Answer{Lines: mask.RawLines(message)}),
		"a side's log": answer(model.SideLog, model.Answer{SideLines: []model.SideLine{{Text: mask.RawLine(message)}}}),
		"an error":     answer(model.ExitLog, model.Answer{Error: message}),
		"a lost link":  {Link: &store.Link{Problem: message}},
	} {
		path := filepath.Join(t.TempDir(), "recording")
		recorder, err := recording.Create(path, "c")
		if err != nil {
			t.Fatal(err)
		}
		recorder.Record(time.Unix(1e9, 0), store.New("c").Apply(change))
		if err := recorder.Close(); err != nil {
			t.Fatal(err)
		}
		file, _ := os.ReadFile(path)
		if lines := string(unpacked(t, file)); strings.Contains(lines, password) || !strings.Contains(lines, "kept") {
			t.Errorf("%s: %s", name, lines)
		}
	}
}

// A smallDisk is full once it has a line beyond the header.
type smallDisk struct {
	bytes.Buffer
	t    *testing.T
	full chan struct{}
}

func (d *smallDisk) Write(p []byte) (int, error) {
	select {
	case <-d.full:
		return 0, syscall.ENOSPC
	default:
	}
	d.Buffer.Write(p)
	if bytes.Count(unpacked(d.t, d.Bytes()), []byte("\n")) > 1 {
		close(d.full)
	}
	return len(p), nil
}

func (*smallDisk) Close() error { return nil }

func TestAFullDiskIsReportedAndWhatWasWrittenOpens(t *testing.T) {
	disk := &smallDisk{t: t, full: make(chan struct{})}
	recorder, now := recording.NewRecorder(disk, "incident", "c"), time.Unix(1e9, 0)
	recorder.Record(now, store.New("c").Apply(store.Change{Link: &store.Link{State: store.Live}}))
	<-disk.full
	recorder.Record(now.Add(time.Hour), store.MaskedChange{})
	if err := recorder.Close(); !errors.Is(err, syscall.ENOSPC) ||
		!strings.Contains(err.Error(), "recording to incident has stopped") {
		t.Error(err)
	}
	if played, err := recording.Read(&disk.Buffer); err != nil || !played.Cut || !played.End.Equal(now) {
		t.Errorf("%+v, %v", played, err)
	}
}

func TestCreateNeverOverwrites(t *testing.T) {
	path := t.TempDir() + "/kept"
	if err := os.WriteFile(path, []byte("precious"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := recording.Create(path, "c")
	if content, _ := os.ReadFile(path); err == nil || string(content) != "precious" {
		t.Errorf("%v; the file has %q", err, content)
	}
}

func until(t *testing.T, p *recording.Player, state model.State) *store.Snapshot {
	t.Helper()
	for timeout := time.After(time.Minute); ; {
		select {
		case s := <-p.Snapshots():
			if s.Verdicts[0].State == state && s.Verdicts[0].Detailed {
				return s
			}
		case <-timeout:
			t.Fatalf("it never became %s", state)
		}
	}
}

func TestAReplayJumpsBothWaysAndTakesNoAction(t *testing.T) {
	played := versionOne(t)
	p := recording.Replay(t.Context(), func(err error) { t.Error(err) }, played)
	p.Focus(store.Focus{Rollout: played.Transitions[0].Rollout})
	for range played.Transitions {
		p.NextTransition()
	}
	until(t, p, model.Complete)
	for range len(played.Transitions) + 1 {
		p.PreviousTransition()
	}
	s := until(t, p, model.Stuck)
	if undo, _ := plan.For(plan.Request{Action: model.Undo}, s.Verdicts[0], s.Now); p.Permits(undo) == nil {
		t.Error("it permits an undo")
	}
}

func TestTheDemoWaitsForTheUndoThatItHasARecordingOf(t *testing.T) {
	played := versionOne(t)
	p := recording.Demo(t.Context(), func(err error) { t.Error(err) }, played)
	p.Focus(store.Focus{Rollout: played.Transitions[0].Rollout})
	p.NextTransition()
	s := until(t, p, model.Stuck)
	if restart, _ := plan.For(plan.Request{Action: model.Restart}, s.Verdicts[0], s.Now); p.Permits(restart) == nil {
		t.Error("it permits a restart")
	}
	undo, _ := plan.For(plan.Request{Action: model.Undo}, s.Verdicts[0], s.Now)
	if err := p.Permits(undo); err != nil || len(p.Checks(undo)) == 0 {
		t.Fatal(err)
	}
	p.Apply(t.Context(), undo, nil)
	p.Faster()
	p.Faster()
	until(t, p, model.Complete)
}

func TestTheDemoDatesEachRecordingsChangesByItsOwnClock(t *testing.T) {
	ages := func(s *store.Snapshot, ref model.Ref) (ages []time.Duration) {
		in := history.Input{Verdicts: []*model.Verdict{s.Find(ref)}, Answers: s}
		for _, e := range history.Of(in, new(history.Memo)).Entries {
			ages = append(ages, s.Now.Sub(e.Time))
		}
		return ages
	}
	other := recordings.Open(t, "sts-bad-image")
	alone := other.At(other.DemoStart())
	p := recording.Demo(t.Context(), func(err error) { t.Error(err) }, versionOne(t), other)
	ref := alone.Verdicts[0].Ref
	if got, want := ages(<-p.Snapshots(), ref), ages(alone, ref); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("its changes are %v old, want %v", got, want)
	}
}
