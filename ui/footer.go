package ui

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

func (m *Model) footer(f screen.Frame) []line.Line {
	top := m.screens.top()
	switch its := top.Role(); {
	case time.Now().Before(m.notice.Until):
		return widget.Indent(m.notice.View(f.Width - 2))
	case its.Box: // it has its keys in its own edge
		return []line.Line{{}}
	case its.Typing != nil:
		return widget.Indent([]line.Line{its.Typing.View("/")})
	}
	help := screen.Offer(keymap.Help, "help")
	offered := top.Hints(f)
	room := f.Width - 1 - screen.HintLine(m.current.Keys, help).Width()
	for i, h := range offered {
		room -= screen.HintLine(m.current.Keys, h).Width() + 2
		if room < 0 {
			offered = offered[:i]
			break
		}
	}
	return widget.Indent([]line.Line{screen.HintLine(m.current.Keys, append(slices.Clip(offered), help)...)})
}
