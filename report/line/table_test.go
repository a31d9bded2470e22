package line

import (
	"strings"
	"testing"
)

func TestATableDropsColumnsByRankAndSharesOutTheRest(t *testing.T) {
	rows := [][]string{{"web", "3", "node-1"}, {"設定設定設定", "12", "node-2"}}
	cell := func(i int) func([]string, int) Line {
		return func(row []string, _ int) Line { return Plain("%s", row[i]) }
	}
	table := Table[[]string]{
		Column[[]string]{Title: "POD", Gap: 1, Cell: cell(0)}.Measured(rows, 0, 9),
		Column[[]string]{Title: "N", Gap: 1, AlignRight: true, Rank: 2, Cell: cell(1)}.Measured(rows, 0, 9),
		Column[[]string]{Title: "NODE", Rank: 1, Cell: cell(2)}.Measured(rows, 0, 9),
	}
	for width, want := range map[int]string{
		21: "POD          N NODE  |web          3 node-1|設定設定…   12 node-2",
		18: "POD        NODE   |web        node-1 |設定設定…  node-2 ",
		4:  "POD       |web       |設定設定… ",
	} {
		fitted := table.Within(width).Widened(width, 2)
		got := []string{fitted.Header().String(), fitted.Row(rows[0]).String(), fitted.Row(rows[1]).String()}
		if strings.Join(got, "|") != want {
			t.Errorf("in %d columns: %q", width, got)
		}
	}
}
