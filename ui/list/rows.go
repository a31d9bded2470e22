package list

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/dialog"
	"github.com/rolltop/rolltop/ui/history"
	"github.com/rolltop/rolltop/ui/panes"
	"github.com/rolltop/rolltop/ui/rollout"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// reactionTime is how long after a change on screen a key may still be meant for what was there before.
const reactionTime = time.Second

// rows are rollouts and releases with a cursor and marks, as the list and a release's screen have them.
type rows struct {
	entries []report.Entry
	cursor  widget.Cursor
	// chosen is the row that the user has moved to. Until there is one, the cursor stays on the worst.
	chosen rowID
	marked map[model.Ref]bool
	// left names the row that the cursor last left by itself, at leftAt.
	left   string
	leftAt time.Time
	// origins has each entry's cluster. chosenIn is that of the chosen row, and markedIn that of all the marks.
	origins            []*screen.Cluster
	chosenIn, markedIn *screen.Cluster
	preview            preview
	changes            changes
}

// A rowID finds a row again in the next snapshot. It has a rollout, or else a release.
type rowID struct {
	rollout model.Ref
	release model.Owner
	folded  bool
}

func idOf(e report.Entry) rowID {
	if e.Verdict != nil {
		return rowID{rollout: e.Verdict.Ref}
	}
	return rowID{release: e.Release.Owner, folded: !e.IsHeading()}
}

func (id rowID) finds(e report.Entry) bool {
	if e.Verdict != nil {
		return e.Verdict.Is(id.rollout)
	}
	return idOf(e) == id
}

func (id rowID) String() string {
	if id.release.Exists() {
		return "release/" + id.release.Name
	}
	return id.rollout.String()
}

func (r *rows) current() (e report.Entry, ok bool) {
	if len(r.entries) == 0 {
		return e, false
	}
	return r.entries[r.cursor.At], true
}

// origin is nil if there is no such row.
func (r *rows) origin(row int) *screen.Cluster {
	if row >= len(r.origins) {
		return nil
	}
	return r.origins[row]
}

// actsIn is the cluster that an action would go to.
func (r *rows) actsIn() *screen.Cluster {
	if len(r.marked) > 0 {
		return r.markedIn
	}
	return r.origin(r.cursor.At)
}

func rowName(e report.Entry, in *screen.Cluster) string {
	if !in.HasPeers {
		return idOf(e).String()
	}
	return idOf(e).String() + " on " + in.Snapshot.Context
}

func (r *rows) show(entries []report.Entry, origins []*screen.Cluster) {
	before, hadRows := r.current()
	beforeIn := r.origin(r.cursor.At)
	r.entries, r.origins = entries, origins
	if r.chosenIn == nil {
		r.cursor.At = worst(entries)
	}
	for i, e := range entries {
		if r.origin(i) == r.chosenIn && r.chosen.finds(e) {
			r.cursor.At = i
			break
		}
	}
	r.cursor.GoTo(r.cursor.At, len(entries))
	now, hasRows := r.current()
	if hadRows && hasRows && (beforeIn != r.origin(r.cursor.At) || !idOf(before).finds(now)) {
		r.left, r.leftAt = rowName(before, beforeIn), time.Now()
	}
}

func (r *rows) choose() {
	if e, ok := r.current(); ok {
		r.chosen, r.chosenIn, r.leftAt = idOf(e), r.origin(r.cursor.At), time.Time{}
	}
}

// steer reports whether a key moved the cursor or marked a row.
func (r *rows) steer(name keymap.Name, height int) bool {
	if name == keymap.Mark {
		r.toggleMark()
		name = keymap.Down
	}
	by, moves := widget.Step(name, len(r.entries), height)
	if moves {
		r.cursor.Move(by, len(r.entries), height)
		r.choose()
	}
	return moves
}

// rolloutsOf returns those that an entry stands for, the worst first.
func rolloutsOf(e report.Entry) []*model.Verdict {
	switch {
	case e.Verdict != nil:
		return []*model.Verdict{e.Verdict}
	case e.IsHeading():
		return e.Release.Members
	}
	return e.Folded
}

func (r *rows) isMarked(row int) bool {
	rollouts := rolloutsOf(r.entries[row])
	unmarked := func(v *model.Verdict) bool { return !r.marked[v.Ref] }
	return r.origin(row) == r.markedIn && len(rollouts) > 0 && !slices.ContainsFunc(rollouts, unmarked)
}

// marksAreElsewhere says that the row under the cursor cannot be marked, since an action never spans clusters.
func (r *rows) marksAreElsewhere() bool {
	return len(r.marked) > 0 && r.origin(r.cursor.At) != r.markedIn
}

func (r *rows) markStatus() string {
	switch {
	case len(r.marked) == 0:
		return ""
	case r.markedIn.HasPeers:
		return fmt.Sprint(len(r.marked), " marked on ", r.markedIn.Snapshot.Context)
	}
	return fmt.Sprint(len(r.marked), " marked")
}

func (r *rows) toggleMark() {
	e, ok := r.current()
	if !ok {
		return
	}
	if r.marked == nil {
		r.marked = map[model.Ref]bool{}
	}
	r.markedIn = r.origin(r.cursor.At)
	wasMarked := r.isMarked(r.cursor.At)
	for _, v := range rolloutsOf(e) {
		if wasMarked {
			delete(r.marked, v.Ref)
		} else {
			r.marked[v.Ref] = true
		}
	}
}

// act opens the row under the cursor, and there does what the key asks for.
// A key that is not for a release as a whole goes to its worst rollout, as every key does within a release's screen.
func (r *rows) act(f screen.Frame, key screen.KeyMsg, withinRelease bool) (opened screen.Reply) {
	e, ok := r.current()
	switch {
	case key.Name == keymap.Help:
		return screen.Reply{Open: panes.New(key.Name, screen.Selection{})}
	case key.Name == keymap.History:
		return screen.Reply{Open: history.New()}
	case key.Name == "" || !ok:
		return screen.Reply{}
	}
	if time.Since(r.leftAt) < reactionTime {
		key.Warning = fmt.Sprintf("The list changed just as you pressed: the cursor went from %s to %s.",
			r.left, rowName(e, r.origin(r.cursor.At)))
		opened.Notice = screen.NewNotice(model.Caution, key.Warning)
	}
	if o, ok := r.orderForSeveral(f.In(r.actsIn()), key, e); ok {
		return screen.Reply{Open: dialog.New(o), In: r.actsIn()}
	}
	opened.In = r.origin(r.cursor.At)
	rollouts := rolloutsOf(e)
	onlyOpens := key.Name == keymap.Open
	switch forRelease := slices.Contains(releaseKeys, key.Name) || len(rollouts) == 0; {
	case e.Verdict == nil && forRelease && !withinRelease:
		opened.Open = NewRelease(e, opened.In)
		onlyOpens = onlyOpens || key.Name == keymap.Why
	case len(rollouts) == 0:
		return screen.Reply{Notice: screen.NewNotice(model.Caution, "this release has no rollout to look at")}
	default:
		opened.Open = rollout.New(rollouts[0])
	}
	if !onlyOpens {
		opened.PassOn = key
	}
	return opened
}

// orderForSeveral is for the marked rollouts, or else for what a row of several stands for.
func (r *rows) orderForSeveral(f screen.Frame, key screen.KeyMsg, e report.Entry) (dialog.Order, bool) {
	switch {
	case len(r.marked) > 0:
		key.Warning = "" // the cursor has no say
		unmarked := func(v *model.Verdict) bool { return !r.marked[v.Ref] }
		marked := slices.DeleteFunc(slices.Clone(f.Verdicts), unmarked)
		o, acts := dialog.OrderFor(key, marked...)
		return o, acts && len(marked) > 0
	case e.Verdict != nil:
		return dialog.Order{}, false
	}
	o, acts := dialog.OrderFor(key, rolloutsOf(e)...)
	if e.IsHeading() {
		o.Release = e.Release.Owner
	}
	return o, acts
}

// forgetMarksOfDeleted keeps the count true.
func (r *rows) forgetMarksOfDeleted(s *store.Snapshot) {
	if s.Listed {
		maps.DeleteFunc(r.marked, func(ref model.Ref, _ bool) bool { return s.Find(ref) == nil })
	}
}

var releaseKeys = []keymap.Name{keymap.Open, keymap.Why, keymap.Copy, keymap.Save}

func (r *rows) hints(f screen.Frame) []screen.Hint {
	offered := []screen.Hint{screen.Offer(keymap.Open, "open"), screen.Offer(keymap.Why, "why")}
	f = f.In(r.origin(r.cursor.At))
	f.Verdict = r.previewed()
	switch e, ok := r.current(); {
	case !ok || !f.MayAct():
		return offered
	case len(r.marked) > 0:
		return []screen.Hint{
			screen.Offer(keymap.Undo, "undo these"),
			screen.Offer(keymap.Restart, "restart"),
			screen.Offer(keymap.Pause, "pause"),
			screen.Offer(keymap.Mark, "mark"),
			screen.Offer(keymap.Back, "unmark all"),
		}
	case e.IsHeading() && f.ActsOnSeveral():
		offered = append(offered, screen.Offer(keymap.Undo, "undo release"))
	}
	return offered
}

func (r *rows) markHint(f screen.Frame) []screen.Hint {
	if !f.ActsOnSeveral() || len(r.entries) < 2 || len(r.marked) > 0 {
		return nil
	}
	return []screen.Hint{screen.Offer(keymap.Mark, "mark")}
}

// worst returns the place of the first entry in the most urgent state.
func worst(entries []report.Entry) (at int) {
	most := len(model.States)
	for i, e := range entries {
		state, _ := e.State()
		if urgency := slices.Index(model.States, state); urgency < most {
			at, most = i, urgency
		}
	}
	return at
}
