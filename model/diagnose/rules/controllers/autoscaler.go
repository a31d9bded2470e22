package controllers

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/timeline"
)

var causeAutoscalerBlind = diagnose.Declare(diagnose.Cause{
	ID: "autoscaler-blind", Stage: diagnose.Serving, Effect: diagnose.Blocks, Topics: []string{"request"},
	Meaning: "Its HorizontalPodAutoscaler worked before the deploy, and cannot since, as the new pods lack a request that it goes by.",
	Fix:     "Give each container that request again.",
})

// metricsDelay is how long new pods may have no metrics, of which an autoscaler complains meanwhile.
const metricsDelay = 3 * time.Minute

// A complaint is a condition of an autoscaler that turned false with the deploy.
type complaint struct {
	autoscaler *autoscalingv1.HorizontalPodAutoscaler
	autoscalingv1.HorizontalPodAutoscalerCondition
}

var complaints = diagnose.PerPass(func(pass *diagnose.Pass) (all []complaint) {
	if !pass.Named && pass.Comparison == nil || pass.Wanted == 0 || len(pass.Old) == 0 || pass.Age(pass.Began()) > 24*time.Hour {
		return nil
	}
	for _, hpa := range Autoscalers(pass) {
		var conditions []autoscalingv1.HorizontalPodAutoscalerCondition
		// Version 1 of the API, which every cluster serves, has them in an annotation.
		if json.Unmarshal([]byte(hpa.Annotations["autoscaling.alpha.kubernetes.io/conditions"]), &conditions) != nil {
			continue
		}
		for _, c := range conditions {
			after := c.LastTransitionTime.Sub(pass.Began())
			matters := c.Type == autoscalingv1.ScalingActive || c.Type == autoscalingv1.AbleToScale
			if matters && c.Status == corev1.ConditionFalse && after >= 0 && after < timeline.OneDeploy {
				all = append(all, complaint{hpa, c})
			}
		}
	}
	return all
})

// AutoscalerBlind finds an autoscaler from which the deploy has taken what it goes by. Waiting does not mend that.
func AutoscalerBlind(pass *diagnose.Pass) *diagnose.Finding {
	i := slices.IndexFunc(complaints(pass), func(c complaint) bool {
		return messages.LacksRequest(c.Message) && c.autoscaler.CreationTimestamp.Time.Before(pass.Began())
	})
	if i < 0 {
		return nil
	}
	c := complaints(pass)[i]
	x := causeAutoscalerBlind.Found(c.LastTransitionTime.Time, "its autoscaler cannot work",
		fmt.Sprintf("Autoscaler %s has not been able to work since the deploy: %s", c.autoscaler.Name, diagnose.Quote(c.Message)))
	if !pass.ReleaseBearsOn(x) {
		return nil
	}
	x.Suggest(pass.Kubectl("describe", "horizontalpodautoscaler", c.autoscaler.Name))
	return x
}

// DoubtAutoscalers gives any other complaint that began with the deploy, in the autoscaler's own words.
func DoubtAutoscalers(d *diagnose.Diagnosis) (doubts []model.Ground) {
	for _, c := range complaints(d.Pass) {
		if d.State == model.Complete && (d.Age(c.LastTransitionTime.Time) > metricsDelay || messages.LacksRequest(c.Message)) {
			doubts = append(doubts, model.Ground{
				Aspect: model.AutoscalerAspect, Health: model.Suspect, Detail: c.autoscaler.Name + " says: " + diagnose.Quote(c.Message),
			})
		}
	}
	return doubts
}
