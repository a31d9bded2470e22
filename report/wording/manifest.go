package wording

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

func manifest(answer model.Answer, secrecy podspec.Secrecy) []byte {
	if secrecy == podspec.Revealed {
		return answer.Manifest.Unmasked()
	}
	return answer.Manifest.JSON()
}

// YAML shows an object as the server has it.
func YAML(answer model.Answer, secrecy podspec.Secrecy) (lines []line.Line) {
	if answer.Status != model.Present {
		return []line.Line{unavailable("YAML", answer)}
	}
	// Not JSONToYAML, which parses its input as YAML and so fails on control characters in a message.
	var tree any
	err := json.Unmarshal(manifest(answer, secrecy), &tree)
	document, marshalErr := yaml.Marshal(tree)
	if err := errors.Join(err, marshalErr); err != nil {
		return []line.Line{line.New(themes.Warning, "YAML: "+err.Error())}
	}
	for row := range strings.Lines(string(document)) {
		row = strings.TrimSuffix(row, "\n")
		body := strings.TrimLeft(row, " -")
		l := line.Plain("%s", row[:len(row)-len(body)]).Hang()
		if key, _, ok := strings.Cut(body, ":"); ok && !strings.ContainsAny(key, " \"{") {
			l, body = l.Add(themes.Moving, key+":"), body[len(key)+1:]
		}
		lines = append(lines, l.Add(themes.Plain, body))
	}
	return lines
}
