package gate

import (
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
)

// A narrator writes the log of a wait in one cluster, and tells only news.
type narrator struct {
	say func(now time.Time, words string)
	// said is the last line on each topic.
	said map[topic]string
	// firstWith has the rollout of which each cause was told.
	firstWith map[sharedCause]model.Ref
}

type topic struct {
	about  model.Ref
	aspect string
}

// A sharedCause is what is alike in two rollouts that fail for one reason.
type sharedCause struct {
	state      model.State
	brief, log string
}

func newNarrator(say func(time.Time, string)) *narrator {
	return &narrator{say: say, said: map[topic]string{}, firstWith: map[sharedCause]model.Ref{}}
}

// isNews remembers what is known of a topic, and reports whether that has changed.
func (n *narrator) isNews(on topic, known string) bool {
	news := n.said[on] != known
	n.said[on] = known
	return news
}

// tell says something, unless it was the last word on its topic or is empty.
func (n *narrator) tell(on topic, now time.Time, words string) {
	if n.isNews(on, words) && words != "" {
		n.say(now, words)
	}
}

func (n *narrator) narrate(v *model.Verdict, now time.Time) {
	if v.Provisional {
		return
	}
	progress := fmt.Sprintf("%s %s: %s", v.Ref, v.State, v.Impact)
	if v.State != model.Complete {
		progress += "; " + v.Updated()
	}
	if c := v.Canary; c.IsUnpromoted() && c.AtStep() && !c.Aborted {
		progress += fmt.Sprintf(", %s (%s)", c.Position(), c.Steps[c.Step])
	}
	n.tell(topic{v.Ref, "progress"}, now, progress)
	if len(v.Causes) == 0 {
		n.isNews(topic{v.Ref, "cause"}, "")
		return
	}
	cause := v.Causes[0]
	if !n.isNews(topic{v.Ref, "cause"}, fmt.Sprint(cause.ID, v.State, cause.Overdue, cause.Brief)) {
		return
	}
	shared := sharedCause{v.State, cause.Brief, logs.Template(cause.Log)}
	if first, told := n.firstWith[shared]; !told || first == v.Ref {
		n.firstWith[shared] = v.Ref
		n.say(now, fmt.Sprintf("%s: %s", v.Ref, cause.Account()))
	}
}
