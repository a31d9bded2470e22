package write

import (
	"context"
	"errors"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
)

var (
	errUnreachable = errors.New("the cluster cannot be reached")
	errStopped     = errors.New("rolltop was told to stop")
)

// missingRight is the authorizer's own sentence. A policy's 403 is free text, which may say "cannot" too.
var missingRight = regexp.MustCompile(`^[^:]*(?:"[^"]*")? is forbidden: User "[^"]*" cannot (\w+ resource ".*)`)

// inWords explains why a step's request failed.
func inWords(err error) error {
	switch {
	case errors.Is(err, model.ErrReadOnly):
		return model.ErrReadOnly
	case errors.Is(err, context.Canceled):
		return errStopped
	case !kube.IsServerReply(err):
		return errUnreachable
	}
	words := serverWords(err)
	if right := missingRight.FindStringSubmatch(words); right != nil && apierrors.IsForbidden(err) {
		return model.Denial("you lack the permission: you cannot " + right[1])
	}
	return model.Denial("the API server refuses it: " + words)
}

func serverWords(err error) string { return text.Excerpt(mask.Text(err.Error()), 400) }
