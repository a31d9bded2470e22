package helm

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// maxUnpacked bounds a release once it is unzipped. Its Secret holds 1 MiB at most.
const maxUnpacked = 64 << 20

// A Revision is what one revision of a release deploys. It holds credentials, and must never be shown or recorded.
type Revision struct {
	model.HelmRevision
	// Namespace is where Helm puts an object that names none. Under Flux it need not be that of the Secret.
	Namespace string
	// Description is Helm's own word on it, such as "Rollback to 3".
	Description string
	// ServerSide says that it was applied by server-side apply, as only Helm 4 does.
	ServerSide bool
	Hooks      []Hook
	Objects    Manifest
}

// A Hook is an object that Helm creates at some events, such as pre-rollback.
type Hook struct {
	Kind, Name string
	Events     []string
	Manifest   string
	// Began is zero unless it ran for this revision, and Ended until it has ended. Both are by the API server's clock.
	Began, Ended time.Time
}

// storedRelease is Helm's record. Its times are by the clock of the machine that ran Helm, and may be empty.
type storedRelease struct {
	Namespace string
	Info      struct {
		Description  string
		LastDeployed string `json:"last_deployed"`
	}
	Manifest string
	Hooks    []struct {
		Kind, Name, Manifest string
		Events               []string
		LastRun              struct {
			StartedAt   string `json:"started_at"`
			CompletedAt string `json:"completed_at"`
		} `json:"last_run"`
	}
	ApplyMethod string `json:"apply_method"`
}

// Decode unpacks the release in one of Helm's Secrets. Its errors quote nothing of it.
func Decode(metadata model.HelmRevision, secret *corev1.Secret) (*Revision, error) {
	unreadable := fmt.Errorf("Secret %s does not hold a release that rolltop can read", secret.Name)
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data["release"])))
	if err != nil {
		return nil, unreadable
	}
	var stored storedRelease
	if json.NewDecoder(io.LimitReader(unzipped, maxUnpacked)).Decode(&stored) != nil {
		return nil, unreadable
	}
	r := &Revision{
		HelmRevision: metadata, Namespace: cmp.Or(stored.Namespace, secret.Namespace),
		Description: stored.Info.Description, ServerSide: stored.ApplyMethod == "ssa",
	}
	if r.Objects, err = ReadManifest(stored.Manifest, r.Namespace); err != nil {
		return nil, unreadable
	}
	deployed, _ := time.Parse(time.RFC3339Nano, stored.Info.LastDeployed)
	// A rollback copies its target's hooks, with the times at which they ran back then.
	onServerClock := func(stamp string) time.Time {
		moment, err := time.Parse(time.RFC3339Nano, stamp)
		if err != nil || moment.Before(deployed) {
			return time.Time{}
		}
		return metadata.Created.Add(moment.Sub(deployed))
	}
	for _, hook := range stored.Hooks {
		r.Hooks = append(r.Hooks, Hook{
			Kind: hook.Kind, Name: hook.Name, Events: hook.Events, Manifest: hook.Manifest,
			Began: onServerClock(hook.LastRun.StartedAt), Ended: onServerClock(hook.LastRun.CompletedAt),
		})
	}
	return r, nil
}

// unfinished matches Helm's own descriptions of a revision that failed or was never finished.
var unfinished = regexp.MustCompile(`^((Release|Upgrade|Rollback) "[^"]*" failed|Preparing upgrade$|Initial install underway$)`)

// Finished reports whether Helm brought it to a good end. The status alone does not tell, since one that failed can
// be marked superseded later.
func (r *Revision) Finished() bool {
	return r.Status.Succeeded() && !unfinished.MatchString(r.Description)
}

// RolledBackTo returns the number that the revision is a rollback to, or zero.
func (r *Revision) RolledBackTo() (number int) {
	_, _ = fmt.Sscanf(r.Description, "Rollback to %d", &number) // any other description leaves it zero
	return number
}

// RollbackHooks names the hooks that Helm runs when it goes back to the revision.
func (r *Revision) RollbackHooks() (names []string) {
	for _, hook := range r.Hooks {
		if i := slices.IndexFunc(hook.Events, func(e string) bool { return strings.HasSuffix(e, "-rollback") }); i >= 0 {
			names = append(names, hook.Events[i]+" "+hook.Kind+" "+hook.Name)
		}
	}
	return names
}

// RanAProgram reports whether the hook ran for its revision, and is one that can have changed data.
func (h Hook) RanAProgram() bool {
	isTest := func(event string) bool { return strings.HasPrefix(event, "test") }
	return !h.Began.IsZero() && (h.Kind == "Job" || h.Kind == "Pod") && !slices.ContainsFunc(h.Events, isTest)
}

// Template returns a workload's pod template as the chart rendered it, or nil if the revision has none.
func (r *Revision) Template(workload model.Ref) *corev1.PodTemplateSpec {
	return TemplateOf(r.Objects[workload])
}
