package helm

import "github.com/rolltop/rolltop/model"

// Tool implements deployers.Tool for a release that someone runs Helm for.
type Tool struct{}

// Program implements deployers.Tool.
func (Tool) Program() string { return "helm" }

// Delivery is none: Helm has no object of its own, and a release is known by its revisions.
func (Tool) Delivery(model.Owner, model.Ref, model.FindObject) model.Delivery {
	return model.Delivery{}
}

// Reversion is none, since Helm acts only when it is run.
func (Tool) Reversion(*model.Rollout, model.FindObject) model.Reversion { return model.Reversion{} }
