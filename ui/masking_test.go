package ui

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/mask/masktest"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/panes"
)

// A planting puts credentials into a recorded crash. Each place has its own, so that none is hidden only by being
// known from another. One is declared in the env, and is printed bare everywhere.
type planting struct {
	canaries map[string]masktest.Canary
	random   *rand.Rand
	round    int
	key      []string
}

func (p *planting) canary(place string) masktest.Canary {
	if p.canaries[place].Value == "" {
		p.canaries[place] = masktest.NewCanary(p.random)
	}
	return p.canaries[place]
}

func (p *planting) bare() string { return p.canary("bare").Value }

func (p *planting) text(place string) string {
	return "got " + p.bare() + "\n" + p.canary(place).In(masktest.Texts[p.round%len(masktest.Texts)])
}

func (p *planting) plantInSpec(spec *corev1.PodSpec) {
	c := &spec.Containers[0]
	if !strings.Contains(c.Image, "login") { // only the new revision, so that the diff has it all
		return
	}
	c.Env = []corev1.EnvVar{
		{Name: masktest.Names[p.round%len(masktest.Names)], Value: p.bare()}, {Name: "SETTINGS", Value: p.text("env")},
	}
	c.Args = append(p.canary("args").InEach(masktest.Arguments[p.round%len(masktest.Arguments)]), p.bare())
	c.LivenessProbe.Exec.Command = []string{"check", p.bare()}
}

func (p *planting) plantIn(object model.Object) {
	switch object := object.(type) {
	case *appsv1.Deployment:
		p.plantInSpec(&object.Spec.Template.Spec)
		object.Annotations["kubernetes.io/change-cause"] = p.text("change-cause")
	case *appsv1.ReplicaSet:
		p.plantInSpec(&object.Spec.Template.Spec)
	case *corev1.Event:
		if object.Type == corev1.EventTypeWarning {
			object.Message = p.text("event")
		}
	case *corev1.Pod:
		p.plantInSpec(&object.Spec)
		exit := object.Status.ContainerStatuses[0].LastTerminationState.Terminated
		if exit != nil && p.round%2 == 0 { // a message is quoted in place of the log
			exit.Message = p.text("message")
		}
	}
}

// changes returns what a session would have given its store and its recorder, and the time at the end.
func (p *planting) changes(t *testing.T) (changes []store.Change, now time.Time) {
	manifests := map[model.Query]model.Answer{}
	for row := range bytes.Lines(unzipped(t, recordings.Bytes(t, "credentials-in-env"))) {
		var entry struct {
			T int64
			store.Change
			Put struct {
				Kind   model.Kind
				Object json.RawMessage
			}
		}
		if err := json.Unmarshal(row, &entry); err != nil {
			t.Fatal(err)
		}
		change := entry.Change
		now = time.UnixMilli(entry.T)
		if object, err := kinds.NewObject(entry.Put.Kind); err == nil && json.Unmarshal(entry.Put.Object, object) == nil {
			p.plantIn(object)
			change.Put = object
			ref := model.Ref{Kind: entry.Put.Kind, Namespace: object.GetNamespace(), Name: object.GetName()}
			whole, _ := json.Marshal(object)
			manifests[model.NeedManifest(ref, object.GetUID(), "").Query] = model.Answer{Status: model.Present, Manifest: mask.RawDocument(whole)}
		}
		changes = append(changes, change)
		if change.Query != nil && change.Query.Source == model.ExitLog {
			log := slices.Concat(p.key, []string{"cut at " + p.bare()[:10] + "…"}, strings.Split(p.text("log"), "\n"))
			change.Answer.Lines = mask.RawLines(log...)
			followed := *change.Query
			followed.Source = model.LogStream
			for i := range log { // a batch for each line
				batch := model.Answer{Status: model.Present, Lines: mask.RawLines(log[i]), Continues: i > 0}
				changes = append(changes, store.Change{Query: &followed, Answer: &batch})
			}
		}
	}
	for query, answer := range manifests {
		changes = append(changes, store.Change{Query: &query, Answer: &answer})
	}
	return changes, now
}

func unzipped(t *testing.T, file []byte) []byte {
	unpacker, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	content, _ := io.ReadAll(unpacker)
	return content
}

func (p *planting) watch(t *testing.T) (snapshot *store.Snapshot, recorded string) {
	path := filepath.Join(t.TempDir(), "planted.rolltop")
	recorder, err := recording.Create(path, "lab")
	if err != nil {
		t.Fatal(err)
	}
	live := store.New("lab")
	live.Focus(store.Focus{Everything: true})
	changes, now := p.changes(t)
	for _, change := range changes {
		recorder.Record(now, live.Apply(change))
	}
	v := live.Snapshot(now).Verdicts[0]
	side := model.Answer{Status: model.Present}
	for _, logged := range mask.RawLines("got "+p.bare(), "ERROR with "+p.bare()) {
		side.SideLines = append(side.SideLines, model.SideLine{Pod: "web-abcde", Text: logged})
	}
	recorder.Record(now, live.Apply(store.Change{Query: new(model.NeedSideLog(v.Rollout, v.New).Query), Answer: &side}))
	if err := recorder.Close(); err != nil {
		t.Fatal(err)
	}
	file, _ := os.ReadFile(path)
	return live.Snapshot(now), string(unzipped(t, file))
}

func TestNoOutputHoldsAPlantedCredential(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 17))
	for round := range masktest.Texts {
		p := planting{canaries: map[string]masktest.Canary{}, random: random, round: round, key: masktest.NewKey(random)}
		snapshot, recorded := p.watch(t)
		r := report.Report{Snapshot: snapshot, Verdicts: snapshot.Verdicts}
		var asJSON strings.Builder
		if err := r.JSON(&asJSON); err != nil {
			t.Fatal(err)
		}
		outputs := map[string]string{
			"the recording": recorded, "JSON": asJSON.String(), "Markdown": r.Markdown(),
			"text": line.Paint(r.Text(), themes.Uncolored(false)),
		}
		showNothingPlanted := []keymap.Name{keymap.Help, keymap.OldAgainstNew}
		screens := []string{"", "u"}
		for _, pane := range panes.Keys() {
			if !slices.Contains(showNothingPlanted, pane) {
				screens = append(screens, keymap.Default().Key(pane))
			}
		}
		for _, keys := range screens {
			s := showing(t, snapshot, 200, 100).press(keys)
			outputs["the screen after "+keys] = s.text()
			if keys != "u" {
				_, copying := s.Update(tea.KeyPressMsg{Code: 'c', Text: "c"})
				outputs["the clipboard after "+keys] = fmt.Sprint(copying())
			}
		}
		for name, output := range outputs {
			p.search(t, name, output)
		}
		if revealed := showing(t, snapshot, 200, 100).press("l x").text(); !strings.Contains(revealed, p.key[1]) {
			t.Errorf("the log is not revealed:\n%s", revealed)
		}
		if t.Failed() {
			t.Fatalf("the form is %q", masktest.Texts[round])
		}
	}
}

func (p *planting) search(t *testing.T, name, output string) {
	if !strings.Contains(output, "[masked:") {
		t.Errorf("%s has nothing that was planted:\n%s", name, output)
	}
	for place, canary := range p.canaries {
		if canary.FoundIn(output) {
			t.Errorf("%s has %s, from %s", name, canary.Value, place)
		}
	}
	for _, body := range p.key[1 : len(p.key)-1] {
		if strings.Contains(output, body[:8]) {
			t.Errorf("%s has a line of the key", name)
		}
	}
}
