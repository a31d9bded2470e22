package kube

import (
	"errors"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
)

// A refusal is the API server's no, in words for the user.
type refusal string

func (r refusal) Error() string { return string(r) }

var errUnreachable = errors.New("the cluster cannot be reached")

// missingRight is the authorizer's own sentence. A policy's 403 is free text, which may say "cannot" too.
var missingRight = regexp.MustCompile(`^[^:]*(?:"[^"]*")? is forbidden: User "[^"]*" cannot (\w+ resource ".*)`)

// inWords explains why a step's request failed.
func inWords(err error) error {
	switch {
	case errors.Is(err, errReadOnly):
		return errReadOnly
	case !isServerReply(err):
		return errUnreachable
	}
	words := serverWords(err)
	if right := missingRight.FindStringSubmatch(words); right != nil && apierrors.IsForbidden(err) {
		return refusal("you lack the permission: you cannot " + right[1])
	}
	return refusal("the API server refuses it: " + words)
}

func serverWords(err error) string { return text.Excerpt(mask.Text(err.Error()), 400) }
