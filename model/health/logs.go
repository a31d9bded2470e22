package health

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/text"
)

// logsGround goes by the new pods' logs alone: that the old ones could be read shows nothing.
func logsGround(v *model.Verdict) model.Ground {
	c := v.Comparison
	ground := func(health model.Health, format string, arguments ...any) model.Ground {
		return model.Ground{Aspect: model.LogsAspect, Health: health, Detail: fmt.Sprintf(format, arguments...)}
	}
	switch {
	case v.New.Count(model.Serving) == 0:
		return ground(model.Unchecked, "no new pod is ready")
	case c == nil:
		return ground(model.Unchecked, "they were not sampled")
	case c.Failure.Strong():
		return ground(model.Failing, "%s", c.Failure.Rate())
	case c.Failure != nil:
		return ground(model.Suspect, "%s", c.Failure.Rate())
	case c.NewLogs == model.Forbidden || c.NewLogs == model.Failed:
		return unread(model.LogsAspect, c.NewLogs)
	case c.NewLogs == model.LeftOut:
		return ground(model.Unchecked, "--no-logs leaves them out")
	case c.NewLogs == model.Pending && c.New.Sampled == 0:
		return ground(model.Unchecked, "they are being read")
	case c.New.Sampled == 0:
		return ground(model.Unchecked, "they were not sampled")
	case c.New.LinesRead == 0:
		return ground(model.Unchecked, "the new pods logged nothing")
	}
	if i := slices.IndexFunc(c.Patterns, isNewError(c)); i >= 0 {
		return ground(model.Suspect, "the old pods never logged %q", text.Excerpt(c.Patterns[i].Example, 80))
	}
	return ground(model.Verified, "%s of %s", text.Count(c.New.LinesRead, "line"), text.Count(c.New.Sampled, "pod"))
}

// isNewError finds an error that the old pods' noise would hide, since it does not raise the count by much.
func isNewError(c *model.Comparison) func(compare.Pattern) bool {
	const fewestForEachPod = 5
	return func(p compare.Pattern) bool {
		return c.Old.LinesRead > 0 && p.Grave() && p.OldLines == 0 && p.GoesOn && p.NewLines >= fewestForEachPod*c.New.Sampled
	}
}

// requestsGround adds nothing where the logs were not read, since that is said already.
func requestsGround(v *model.Verdict) []model.Ground {
	c := v.Comparison
	if c == nil || c.New.Sampled == 0 {
		return nil
	}
	ground := model.Ground{Aspect: model.RequestsAspect, Health: model.Unchecked, Detail: "none was logged"}
	if c.New.RequestsRead > 0 {
		ground.Health = model.Verified
		ground.Detail = fmt.Sprintf("%d logged, %s with a 5xx", c.New.RequestsRead, text.Percent(c.New.ServerErrors.Value))
	}
	if failure := c.Failure; failure != nil && failure.Signal == compare.ServerErrors {
		ground.Health = logsGround(v).Health
	}
	return []model.Ground{ground}
}
