package helm

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
)

func TestAHistoryIsOfOneReleaseAndNewestFirst(t *testing.T) {
	secret := func(name, version, status string) model.Object {
		labels := map[string]string{"owner": "helm", "name": name, "version": version, "status": status}
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Labels: labels}}
	}
	var got string
	for _, revision := range History("shop", []model.Object{
		secret("shop", "9", "deployed"), secret("cart", "11", "failed"), secret("shop", "10", "pending-upgrade"),
		secret("shop", "latest", "failed"), &corev1.Secret{},
	}) {
		got += fmt.Sprintf("%d %s; ", revision.Number, revision.Status)
	}
	if want := "10 pending-upgrade; 9 deployed; "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
