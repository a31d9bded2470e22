// Package manifest finds the workloads in what is given to kubectl apply, with the decoder that kubectl uses. It
// refuses a file in which one could be overlooked.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/rolltop/rolltop/model"
	_ "github.com/rolltop/rolltop/model/tools" // registers the custom workloads
)

const giveWhatKubectlGets = "Give rolltop what you give kubectl apply, after any templating"

// A Workload is one that a manifest describes.
type Workload struct {
	model.Ref
	// Template is nil if the manifest has none.
	Template *corev1.PodTemplateSpec
}

// plainLines also drops the byte order marks that files keep when they are joined.
var plainLines = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// workloadsIn reads YAML or JSON. Other kinds of object are skipped.
func workloadsIn(content string) (workloads []Workload, err error) {
	content = plainLines.Replace(content)
	if err := checkSize(content); err != nil {
		return nil, err
	}
	if err := checkSeparated(content); err != nil {
		return nil, err
	}
	const lookAhead = 4096 // as in kubectl
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(content), lookAhead)
	for number := 1; ; number++ {
		var document any
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return workloads, nil
		case err != nil:
			return nil, fmt.Errorf("document %d is not valid YAML or JSON%s.\n%s", number, detailOf(err), giveWhatKubectlGets)
		case number > maxDocuments:
			return nil, errTooManyDocuments
		}
		workloads, err = appendWorkloads(workloads, document, typeName{})
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
	}
}

// syntaxError matches the decoder's errors that quote no value. Its others may quote a Secret's data.
var syntaxError = regexp.MustCompile(`^(?:error converting YAML to JSON: yaml|json): ((?:line|offset) \d+: .*)`)

func detailOf(err error) string {
	match := syntaxError.FindStringSubmatch(err.Error())
	if match == nil {
		return ""
	}
	return ": " + strings.Replace(match[1], "found character that cannot start any token",
		"it is indented with a tab, or has a character such as @ or ` outside quotes", 1)
}
