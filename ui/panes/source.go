package panes

import (
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/ui/screen"
)

// A source is what one kind of pane shows. The pane itself scrolls, searches and wraps.
type source interface {
	// follow brings the source up to date. It is called before any of the others, and again for every snapshot.
	follow(screen.Frame)
	content(screen.Frame, podspec.Secrecy) content
	needs(screen.Frame) []model.Need
	hints(screen.Frame) []screen.Hint
	// press reports whether the key meant something here.
	press(screen.Frame, keymap.Name) bool
	// addSubject adds what the pane is about to a key that goes on to the rollout's screen.
	addSubject(screen.Frame, *screen.KeyMsg)
}

type content struct {
	title line.Line
	body  []line.Line
	// fromEnd says that the end is kept in view. grows says that lines are still being added there.
	fromEnd, grows bool
}

// defaults is embedded in every source, which then writes only the methods in which it differs.
type defaults struct{ screen.Selection }

func (d *defaults) follow(f screen.Frame) { d.Refresh(f.Verdict) }

func (*defaults) needs(screen.Frame) []model.Need { return nil }

func (*defaults) hints(screen.Frame) []screen.Hint { return nil }

func (*defaults) press(screen.Frame, keymap.Name) bool { return false }

func (d *defaults) addSubject(_ screen.Frame, key *screen.KeyMsg) { key.Selection = &d.Selection }

const noPod = "There is no pod here to look at."
