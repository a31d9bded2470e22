package health

import (
	"fmt"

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
	case c.Failure != nil && c.Failure.Signal == compare.Errors:
		return ground(healthOf(c.Failure), "%s", text.Amount(c.Failure.New)+" errors a minute")
	case c.Failure != nil && c.Failure.Example != "" && c.Failure.Doubt != compare.PassedOn:
		return ground(healthOf(c.Failure), "they have errors too")
	case c.NewLogs == model.Forbidden || c.NewLogs == model.Failed:
		return unread(model.LogsAspect, c.NewLogs)
	case c.NewLogs == model.LeftOut:
		return ground(model.Unchecked, "--no-logs leaves them out")
	case c.NewLogs == model.Pending && c.New.Sampled == 0:
		return ground(model.Unchecked, "they are being read")
	case c.New.Sampled == 0:
		return ground(model.Unchecked, "they were not sampled")
	case c.New.LinesRead == 0:
		return ground(model.Unchecked, "its pods logged nothing")
	}
	return ground(model.Verified, "%s of %s", text.Count(c.New.LinesRead, "line"), text.Count(c.New.Sampled, "pod"))
}

func healthOf(failure *compare.Failure) model.Health {
	if failure.Strong() {
		return model.Failing
	}
	return model.Suspect
}

// requestsGround adds nothing where nothing was read, since that is said already.
func requestsGround(v *model.Verdict) []model.Ground {
	c := v.Comparison
	if c == nil || c.New.Sampled == 0 && c.New.Requests.Total == 0 {
		return nil
	}
	ground := model.Ground{Aspect: model.RequestsAspect, Health: model.Unchecked, Detail: "none was seen"}
	switch seen := c.New.Requests; {
	case c.Failure != nil && c.Failure.Route != "":
		ground.Health, ground.Detail = healthOf(c.Failure), c.Failure.Clause()
	case seen.Total > 0:
		ground.Health = model.Verified
		ground.Detail = fmt.Sprintf("%s in %s, %s", text.Amount(float64(seen.Total)), c.Witness, compare.TellOutcomes(seen))
		if !c.SpeedCompared {
			ground.Detail += "; speed not compared"
		}
	case c.Metrics == model.Forbidden:
		ground.Detail += ", and you may not port-forward to its metrics"
	case c.Metrics == model.LeftOut:
		ground.Detail += ", and its metrics are left out"
	case c.Metrics == model.Failed:
		ground.Detail += ", and its metrics could not be read"
	}
	return []model.Ground{ground}
}
