package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/rolltop/rolltop/internal/fixtures/memcluster"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/plan"
)

// A shop is a Helm release in a cluster in memory.
type shop struct {
	*memcluster.Cluster
	t *testing.T
}

var first = memcluster.Values{
	Images: map[string]string{"web": "v1", "api": "v1"}, Replicas: 2,
	Settings: map[string]string{"MODE": "calm"}, Password: "first-opensesame",
}

// inShop runs a test on a shop whose first revision has served for an hour.
func inShop(t *testing.T, name string, test func(s shop)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			s := shop{memcluster.New(t), t}
			s.serve(first)
			test(s)
		})
	})
}

func (s shop) deploy(values memcluster.Values) {
	s.Upgrade(memcluster.Upgrade{Objects: values.Render()})
	s.Pass(2 * time.Minute)
}

func (s shop) serve(values memcluster.Values) {
	s.deploy(values)
	s.Pass(time.Hour)
}

// byHand changes a Deployment as kubectl would.
func (s shop) byHand(name string, change func(*appsv1.Deployment)) {
	memcluster.Edit(s.Cluster, "kubectl-edit", memcluster.Ref(model.Deployment, name), change)
	s.Pass(time.Minute)
}

func setImage(image string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Image = d.Name + ":" + image }
}

func scaleTo(replicas int32) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) { d.Spec.Replicas = &replicas }
}

func (s shop) deployment(name string) *appsv1.Deployment {
	return memcluster.Get[*appsv1.Deployment](s.Cluster, memcluster.Ref(model.Deployment, name))
}

// state is a line such as "api:v1×2 web:v2×2 uploads helm 3".
func (s shop) state() string {
	var words []string
	for _, object := range s.List(model.Deployment, "") {
		d := object.(*appsv1.Deployment)
		words = append(words, fmt.Sprintf("%s×%d", d.Spec.Template.Spec.Containers[0].Image, *d.Spec.Replicas))
	}
	for _, claim := range s.List(model.Claim, "") {
		words = append(words, claim.GetName())
	}
	return fmt.Sprint(strings.Join(words, " "), " helm ", s.History()[0].Number)
}

func (s shop) is(want string) {
	s.t.Helper()
	if s.Pass(time.Second); s.state() != want {
		s.t.Errorf("the cluster has %s\nwant            %s", s.state(), want)
	}
}

func (s shop) release() *model.Release {
	s.t.Helper()
	releases := s.Snapshot().Releases
	if len(releases) != 1 {
		s.t.Fatalf("there are %d releases", len(releases))
	}
	return releases[0]
}

// undo plans the release's undo for a person.
func (s shop) undo(request plan.Request) *plan.Batch {
	s.t.Helper()
	request.Action = model.Undo
	b, err := plan.ForRelease(s.t.Context(), s.DryRun(), request, s.release(), s.Now())
	if err != nil {
		s.t.Fatal(err)
	}
	return b
}

// await begins a wait for whatever has just been deployed.
func (s shop) await() *advice.Awaited {
	awaited, snapshot := &advice.Awaited{}, s.Snapshot()
	awaited.See(snapshot.Verdicts, snapshot.Releases, snapshot.Now)
	return awaited
}

// takeBack is the unattended undo, from the plan to the last write.
func (s shop) takeBack(awaited *advice.Awaited) error {
	b, err := plan.TakeBack{Release: s.release(), Awaited: awaited}.Plan(s.t.Context(), s.DryRun(), s.Now())
	if err != nil {
		return err
	}
	if err := plan.Proven(s.answers(b)); err != nil {
		return err
	}
	return s.confirm(b)
}

func (s shop) answers(b *plan.Batch) (answers [][]model.Check) {
	for _, p := range b.Plans {
		answers = append(answers, s.Ask(p))
	}
	return answers
}

func (s shop) confirm(b *plan.Batch) error {
	for _, p := range b.Plans {
		if err := s.Run(p); err != nil {
			return err
		}
	}
	return nil
}

// shown is all that a batch tells the user, with "blocks:" before what takes more than y.
func (s shop) shown(b *plan.Batch) string {
	var lines []string
	for _, p := range b.Plans {
		lines = append(lines, p.Summary, p.Effect)
		for _, change := range p.Changes {
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(change.Container, " ", change.Field, " ", change.From, " → ", change.To)), " "))
		}
		for _, check := range p.Findings(s.Ask(p)) {
			lines = append(lines, map[bool]string{true: "blocks: "}[check.Blocks]+check.Text)
		}
	}
	return fmt.Sprintln(strings.Join(lines, "\n"), b.Warnings, b.LeftAlone)
}

// says checks for phrases, of which one that begins with ! must be absent.
func (s shop) says(said string, phrases ...string) {
	s.t.Helper()
	for _, phrase := range phrases {
		if words, absent := strings.CutPrefix(phrase, "!"); strings.Contains(said, words) == absent {
			s.t.Errorf("want %q of:\n%s", phrase, said)
		}
	}
}

func (s shop) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
