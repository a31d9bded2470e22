package rollback

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// Bounds on what is shown of one object.
const (
	mostFields   = 12
	longestValue = 200
)

// Changes are the rows of a plan, with what is deleted or scaled first. Credentials are masked, and no value of a
// Secret is among them.
func (f *Forecast) Changes() []model.Difference {
	var first, rest []model.Difference
	labelled := map[[3]string][]string{}
	var labels [][3]string
	for _, e := range f.Effects {
		first = append(first, e.fateRows()...)
		rest = append(rest, e.templateRows()...)
		var others []model.Difference
		for _, row := range e.fieldRows() {
			switch label := [3]string{row.Field, row.From, row.To}; {
			case slices.Equal(row.Path, replicasPath):
				first = append(first, row)
			case fieldChange{path: row.Path}.isLabel():
				if labelled[label] == nil {
					labels = append(labels, label)
				}
				labelled[label] = append(labelled[label], row.Container)
			default:
				others = append(others, row)
			}
		}
		if more := len(others) - mostFields; more > 1 {
			others = append(others[:mostFields], model.Difference{
				Container: e.String(), Field: fmt.Sprint(more, " more fields"), From: "as they are", To: "changed",
			})
		}
		rest = append(rest, others...)
	}
	for _, label := range labels { // a chart puts its version on every object, which is told once
		objects := labelled[label][0]
		if len(labelled[label]) > 1 {
			objects = text.Count(len(labelled[label]), "object")
		}
		rest = append(rest, model.Difference{Container: objects, Field: label[0], From: label[1], To: label[2]})
	}
	rows := slices.Concat(first, rest)
	for i := range rows {
		rows[i].From, rows[i].To = f.secrets.hideIn(rows[i].From), f.secrets.hideIn(rows[i].To)
		if !rows[i].Path.IsImage() && !podspec.IsChecksum(rows[i]) {
			rows[i].From, rows[i].To = podspec.Shorten(rows[i].From, rows[i].To, longestValue)
		}
	}
	return rows
}

func (e *Effect) fateRows() (rows []model.Difference) {
	for _, claim := range e.Claims {
		claim := model.Ref{Kind: model.Claim, Name: claim}
		rows = append(rows, model.Difference{Container: claim.String(), From: "exists", To: "deleted"})
	}
	row := model.Difference{Container: e.String(), From: "exists"}
	switch e.Fate {
	case Changed:
		return rows
	case Deleted:
		row.To = "deleted"
	case Kept:
		row.To = "kept, outside the release"
	case Added:
		row.From, row.To = "", "added"
	case Created:
		row.From, row.To = "", "created again"
		if e.Kind == model.Claim {
			row.To += ", empty"
		}
	}
	return append(rows, row)
}

// showsTemplate is true where the pod template is told as for any workload, and not field by field.
func (e *Effect) showsTemplate() bool {
	return e.ChangesTemplate() && e.before != nil && helm.TemplateOf(e.before.raw) != nil && helm.TemplateOf(e.after.raw) != nil
}

func (e *Effect) templateRows() []model.Difference {
	if !e.showsTemplate() {
		return nil
	}
	rows := podspec.Diff(helm.TemplateOf(e.before.raw), helm.TemplateOf(e.after.raw), podspec.Masked)
	for i := range rows {
		rows[i].Container = text.Join("  ", e.String(), rows[i].Container)
	}
	return rows
}

func (e *Effect) fieldRows() (rows []model.Difference) {
	before, after, isShown := maskedFields(e.before), maskedFields(e.after), e.showsTemplate()
	for _, change := range e.changes {
		if isShown && change.inTemplate() {
			continue
		}
		row := model.Difference{Path: change.path, Container: e.String(), Field: fieldName(change.path)}
		row.From, row.To = changedLines(before[keyOf(change.path)].value, after[keyOf(change.path)].value)
		// A Secret's annotations can hold a copy of it.
		if e.Kind == model.Secret && !change.isLabel() || change.path[0] == "binaryData" || row.From == row.To {
			row.From, row.To = ifSet(change.from, "its value"), ifSet(change.to, "another")
			if change.from == "" {
				row.To = "a value"
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func ifSet(value, words string) string {
	if value == "" {
		return ""
	}
	return words
}

// maskedFields masks a pod's spec as everywhere else, and any other text by the name of its field.
func maskedFields(o *object) fields {
	t := o.tree()
	mask.Tree(t)
	maskStrings(t)
	return fieldsOf(t)
}

func maskStrings(node tree) {
	switch node := node.(type) {
	case []tree:
		for i, item := range node {
			if value, isText := item.(string); isText {
				node[i] = mask.Text(value)
			}
			maskStrings(item)
		}
	case map[string]tree:
		itemName, _ := node["name"].(string)
		for name, member := range node {
			switch value, isText := member.(string); {
			case !isText:
				maskStrings(member)
			case name == "value":
				node[name] = mask.Named(cmp.Or(itemName, name), value)
			case name != "name": // items are found by it
				node[name] = mask.Named(name, value)
			}
		}
	}
}

// changedLines keeps of two files only the lines that the other lacks.
func changedLines(from, to string) (string, string) {
	was, is := strings.Split(from, "\n"), strings.Split(to, "\n")
	if len(was) == 1 && len(is) == 1 {
		return from, to
	}
	only := func(lines, others []string) string {
		var own []string
		for _, line := range lines {
			if !slices.Contains(others, line) {
				own = append(own, strings.TrimSpace(line))
			}
		}
		return text.Join(" … ", own...)
	}
	return only(was, is), only(is, was)
}

// fieldName is a path as a person would say it: "replicas", "PAGE_SIZE", "app image".
func fieldName(path model.Path) string {
	if start := slices.Index(path, "containers"); start >= 0 && start < len(path)-1 {
		return strings.Join(path[start+1:], " ")
	}
	switch {
	case len(path) == 3 && path[0] == "metadata":
		return strings.TrimSuffix(path[1], "s") + " " + path[2]
	case len(path) > 1 && slices.Contains([]string{"spec", "data", "binaryData", "stringData"}, path[0]):
		return strings.Join(path[1:], ".")
	}
	return strings.Join(path, ".")
}

// secretValues are those of the release's own Secrets. A chart may put one into a ConfigMap too, under any name.
type secretValues []string

// shortestSecret leaves out values such as "true" and "5432", which would hide much and protect nothing.
const shortestSecret = 6

func (s *secretValues) learn(e *Effect) {
	for _, o := range []*object{e.live, e.before, e.after} {
		if o == nil || e.Kind != model.Secret {
			continue
		}
		var secret struct {
			Data       map[string][]byte
			StringData map[string]string
		}
		_ = json.Unmarshal(o.raw, &secret) // what is not base64 is for the API server to refuse
		for _, value := range secret.Data {
			*s = append(*s, strings.TrimSpace(string(value)))
		}
		for _, value := range secret.StringData {
			*s = append(*s, strings.TrimSpace(value))
		}
	}
	slices.SortFunc(*s, func(a, b string) int { return len(b) - len(a) }) // one may be a part of another
}

func (s secretValues) hideIn(shown string) string {
	for _, value := range s {
		if len(value) >= shortestSecret {
			shown = strings.ReplaceAll(shown, value, "[masked]")
		}
	}
	return shown
}
