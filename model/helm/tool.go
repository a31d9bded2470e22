package helm

import "github.com/rolltop/rolltop/model"

// Tool implements deployers.Tool for a release that someone runs Helm for.
type Tool struct{}

// Program implements deployers.Tool.
func (Tool) Program() string { return "helm" }

// Source is empty: Helm keeps no record of where a chart came from, and a release is known by its revision.
func (Tool) Source(model.Owner, model.FindObject) string { return "" }

// Reversion is none, since Helm acts only when it is run.
func (Tool) Reversion(*model.Rollout, model.FindObject) model.Reversion { return model.Reversion{} }
