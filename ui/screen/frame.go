package screen

import (
	"context"
	"slices"
	"time"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// A Frame is all that a screen knows of the world: the cluster, the options, and the room between header and footer.
type Frame struct {
	*store.Snapshot
	// Verdict or Release is what the topmost screen of one shows. Both are nil over the list.
	Verdict *model.Verdict
	Release *model.Release
	// Time is the time that the snapshot shows, in the user's zone.
	Time          time.Time
	Width, Height int
	Theme         *themes.Theme
	Keys          keymap.Map
	Options       *Options
	Ctx           context.Context
	// TerminalAnswers says that the terminal has answered a query, and so will answer the next.
	TerminalAnswers bool
	// HasColors says that colours can tell things apart, so that glyphs need not.
	HasColors bool
	// Cluster is the one that all this is about, among the clusters that are watched.
	Cluster  *Cluster
	Clusters []*Cluster
}

// KeyNames are for sentences that tell the user what to press.
func (f Frame) KeyNames() wording.Hints {
	names := wording.Hints{TerminationKey: f.Keys.Key(keymap.Termination), SaveKey: f.Keys.Key(keymap.Save)}
	names.ReadOnly = !f.MayAct() && f.Playback == nil
	if f.MayAct() {
		names.UndoKey, names.ResumeKey = f.Keys.Key(keymap.Undo), f.Keys.Key(keymap.Pause)
		names.LiftKey, names.RetryKey = f.Keys.Key(keymap.LiftHold), f.Keys.Key(keymap.Retry)
		names.PromoteKey, names.PromoteFullyKey = f.Keys.Key(keymap.Promote), f.Keys.Key(keymap.PromoteFully)
	}
	return names
}

// PermissionFor asks whether the user may change a rollout, which may be nil.
func (f Frame) PermissionFor(v *model.Verdict) []model.Need {
	if v == nil || f.Options.ReadOnly || f.Playback != nil {
		return nil
	}
	return []model.Need{model.NeedPermission(v)}
}

// MayAct is false in read-only mode, and where the API server says that the user may not change what is in view.
func (f Frame) MayAct() bool {
	v := f.Verdict
	if v == nil && f.Release != nil {
		v = lists.First(f.Release.Members)
	}
	isForbidden := func(need model.Need) bool { return f.Answer(need.Query).Status == model.Forbidden }
	return !f.Options.ReadOnly && !slices.ContainsFunc(f.PermissionFor(v), isForbidden)
}

// Bars returns the marks for a bar of pods: solid where there are colours. Quiet ones leave the eye to the trouble.
func (f Frame) Bars(quiet bool) *themes.BarMarks {
	switch {
	case f.HasColors && quiet:
		return &themes.SolidQuietBars
	case f.HasColors:
		return &themes.SolidBars
	case quiet:
		return &themes.QuietBars
	}
	return &themes.Bars
}

// ActsOnSeveral reports whether one action may cover several workloads here.
func (f Frame) ActsOnSeveral() bool {
	_, can := f.Options.Feed.(BatchFeed)
	return can && f.MayAct()
}

// In returns the frame of another cluster. With nil, it is the frame's own.
func (f Frame) In(c *Cluster) Frame {
	if c == nil {
		return f
	}
	f.Cluster, f.Options, f.Snapshot, f.Time = c, &c.Options, c.Snapshot, c.Snapshot.AsOf().In(c.Zone)
	return f
}

// ShownClusters are all of them, unless one's rollout or release is open.
func (f Frame) ShownClusters() []*Cluster {
	if f.Verdict != nil || f.Release != nil {
		return []*Cluster{f.Cluster}
	}
	return f.Clusters
}

// EveryCluster returns a frame for each.
func (f Frame) EveryCluster() (frames []Frame) {
	for _, c := range f.Clusters {
		frames = append(frames, f.In(c))
	}
	return frames
}
