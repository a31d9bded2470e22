package store

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// A reordering keeps verdicts sorted through many changes. Most leave a rollout in its place. The others are gathered,
// since moving each by itself would take time in proportion to the square of a long list.
type reordering struct {
	order    []*model.Verdict
	vacated  []int
	arrivals []*model.Verdict
}

// replace takes nil for a verdict that is new, or gone.
func (r *reordering) replace(old, v *model.Verdict) {
	if old != nil && v != nil && model.CompareVerdicts(old, v) == 0 {
		r.order[placeIn(r.order, old)] = v
		return
	}
	if old != nil {
		r.vacated = append(r.vacated, placeIn(r.order, old))
	}
	if v != nil {
		r.arrivals = append(r.arrivals, v)
	}
}

func (r *reordering) finish() []*model.Verdict {
	if len(r.vacated)+len(r.arrivals) == 0 {
		return r.order
	}
	for _, at := range r.vacated {
		r.order[at] = nil
	}
	staying := slices.DeleteFunc(r.order, func(v *model.Verdict) bool { return v == nil })
	slices.SortFunc(r.arrivals, model.CompareVerdicts)
	merged := make([]*model.Verdict, 0, len(staying)+len(r.arrivals))
	for _, v := range r.arrivals {
		at := placeIn(staying, v)
		merged, staying = append(append(merged, staying[:at]...), v), staying[at:]
	}
	return append(merged, staying...)
}

func placeIn(order []*model.Verdict, v *model.Verdict) int {
	at, _ := slices.BinarySearchFunc(order, v, model.CompareVerdicts)
	return at
}
