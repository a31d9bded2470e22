package widget

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/report/line"
)

func TestThePagerShowsWhatWrappingEverythingWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	keys := []keymap.Name{keymap.Up, keymap.Down, keymap.PageUp, keymap.PageDown, keymap.Top, keymap.Bottom}
	for range 200 {
		var lines []line.Line
		for i := range random.IntN(30) {
			lines = append(lines, line.Plain("%d %s", i, strings.Repeat("word ", random.IntN(40))))
		}
		width, height := 20+random.IntN(40), 2+random.IntN(15)
		all, top := line.Wrap(lines, width), 0
		var p Pager
		p.Show(lines, width, height, false)
		for range 30 {
			key := keys[random.IntN(len(keys))]
			rows, _ := Step(key, len(all), height-1)
			top = max(0, min(top+rows, len(all)-height))
			p.Scroll(key)
			same := func(a, b line.Line) bool { return a.String() == b.String() }
			if want := all[top:min(len(all), top+height)]; !slices.EqualFunc(p.View(), want, same) {
				t.Fatalf("after %s it shows\n%v\nand not\n%v", key, p.View(), want)
			}
		}
	}
}
