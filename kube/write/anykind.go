package write

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/rollback"
)

// anyKind reads and rehearses writes to objects of whatever kinds a chart has, which it looks up as it goes.
type anyKind struct {
	client *kube.Client

	mu sync.Mutex
	// served has the resources of each API version that has been asked about.
	served map[string][]metav1.APIResource
}

func versionPath(apiVersion string) string {
	if strings.Contains(apiVersion, "/") {
		return path.Join("/apis", apiVersion)
	}
	return path.Join("/api", apiVersion)
}

func (a *anyKind) resourceOf(ctx context.Context, of metav1.TypeMeta) (metav1.APIResource, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, known := a.served[of.APIVersion]; !known {
		var list metav1.APIResourceList
		body, err := a.client.JSON(ctx, a.client.RequestPath(http.MethodGet, versionPath(of.APIVersion)))
		if err == nil {
			err = json.Unmarshal(body, &list)
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return metav1.APIResource{}, inWords(err)
		}
		a.served[of.APIVersion] = list.APIResources
	}
	for _, resource := range a.served[of.APIVersion] {
		if resource.Kind == of.Kind && !strings.Contains(resource.Name, "/") {
			return resource, nil
		}
	}
	return metav1.APIResource{}, model.Denial(fmt.Sprintf("the cluster serves no %s in %s", of.Kind, of.APIVersion))
}

// request is for the collection that has an object.
func (a *anyKind) request(ctx context.Context, verb string, at rollback.Address) (*rest.Request, error) {
	resource, err := a.resourceOf(ctx, at.TypeMeta)
	if err != nil {
		return nil, err
	}
	request := a.client.RequestPath(verb, versionPath(at.APIVersion))
	return request.NamespaceIfScoped(at.Namespace, resource.Namespaced).Resource(resource.Name), nil
}

func (a *anyKind) Look(ctx context.Context, at rollback.Address) (json.RawMessage, error) {
	request, err := a.request(ctx, http.MethodGet, at)
	if err != nil {
		return nil, err
	}
	body, err := a.client.JSON(ctx, request.Name(at.Name))
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, inWords(err)
	}
	return body, nil
}

var patchTypes = map[rollback.Verb]types.PatchType{
	rollback.StrategicPatch: types.StrategicMergePatchType, rollback.MergePatch: types.MergePatchType,
	rollback.Apply: types.ApplyPatchType, rollback.ForceApply: types.ApplyPatchType,
}

func (a *anyKind) Try(ctx context.Context, write rollback.Write) (json.RawMessage, error) {
	request, err := a.dryRunOf(ctx, write)
	if err != nil {
		return nil, err
	}
	body, err := a.client.JSON(ctx, request)
	switch {
	case err == nil:
		return body, nil
	case write.Verb == rollback.Apply && apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict):
		return nil, rollback.ErrConflict
	case write.Kind == string(model.Secret) && kube.IsServerReply(err) && !missingRight.MatchString(err.Error()):
		// Its words can quote the Secret.
		return nil, model.Denial(fmt.Sprintf("the API server refuses it (%s)", apierrors.ReasonForError(err)))
	}
	return nil, inWords(err)
}

func (a *anyKind) dryRunOf(ctx context.Context, write rollback.Write) (*rest.Request, error) {
	verb, contentType, body := http.MethodPatch, string(patchTypes[write.Verb]), []byte(write.Body)
	switch write.Verb {
	case rollback.Create:
		verb, contentType = http.MethodPost, "application/json"
	case rollback.Delete:
		// A deletion with a body takes all its options from there: dryRun in the URL would be ignored.
		verb, contentType = http.MethodDelete, "application/json"
		body, _ = json.Marshal(metav1.DeleteOptions{DryRun: dryRun}) // API types always encode
	}
	request, err := a.request(ctx, verb, write.Address)
	if err != nil {
		return nil, err
	}
	if write.Verb != rollback.Create {
		request.Name(write.Name)
	}
	if write.Verb != rollback.Delete {
		request.Param("fieldManager", rollback.HelmManager)
	}
	if write.Verb == rollback.ForceApply {
		request.Param("force", "true")
	}
	return request.Param("dryRun", metav1.DryRunAll).SetHeader("Content-Type", contentType).Body(body), nil
}

func (a *anyKind) Claims(ctx context.Context, namespace string) (claims []model.Object, err error) {
	ctx, cancel := context.WithTimeout(ctx, a.client.Timeout())
	defer cancel()
	query := model.Query{Ref: model.Ref{Kind: model.Claim, Namespace: namespace}}
	if _, err := a.client.List(ctx, query, func(claim model.Object) { claims = append(claims, claim) }); err != nil {
		return nil, inWords(err)
	}
	return claims, nil
}
