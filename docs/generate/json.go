package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A jsonPage describes the structs of package report that are printed as JSON, by their tags and comments.
type jsonPage struct {
	strings.Builder
	structs map[string]*ast.StructType
	// described are the structs that have a table, or are due for one.
	described []string
}

func jsonReference() string {
	page := jsonPage{structs: map[string]*ast.StructType{}}
	for _, file := range parsePackage("report") {
		ast.Inspect(file, func(node ast.Node) bool {
			if declared, ok := node.(*ast.TypeSpec); ok {
				page.structs[declared.Name.Name], _ = declared.Type.(*ast.StructType)
			}
			return true
		})
	}
	page.WriteString("# JSON\n\n<!-- Written by go run ./docs/generate, from the structs in report. -->\n\n" +
		"A field may be added later, and none is renamed or removed. One that is marked `?` is left out where it does not apply, or was\n" +
		"not measured. Times are RFC 3339.\n")
	page.document("jsonReport", "`status` and `run`", "")
	page.document("jsonStatus", "Several clusters", "With `--contexts`, `status` prints this.")
	page.document("Actions", "Actions", "With `-o json`, standard output is one document and the text goes to standard error.")
	page.document("jsonHistory", "`history`", "")
	return page.String()
}

// document writes a table for a struct, and then one for each new struct that it leads to.
func (p *jsonPage) document(root, title, introduction string) {
	fmt.Fprintf(p, "\n## %s\n", title)
	if introduction != "" {
		fmt.Fprintf(p, "\n%s\n", introduction)
	}
	next := len(p.described)
	for p.table(root); next < len(p.described); next++ {
		fmt.Fprintf(p, "\n### %s\n", headingOf(p.described[next]))
		p.table(p.described[next])
	}
}

// headingOf turns jsonLaterChange into "Later change".
func headingOf(name string) (heading string) {
	for i, letter := range strings.TrimPrefix(name, "json") {
		if lower := strings.ToLower(string(letter)); i > 0 && lower != string(letter) {
			heading += " " + lower
		} else {
			heading += string(letter)
		}
	}
	return heading
}

func (p *jsonPage) table(name string) {
	p.WriteString("\n| Field | Type | |\n| --- | --- | --- |\n")
	p.rows(name)
}

func (p *jsonPage) rows(name string) {
	for _, field := range p.structs[name].Fields.List {
		meaning := strings.Join(strings.Fields(field.Comment.Text()), " ")
		switch embedded := strings.TrimPrefix(types.ExprString(field.Type), "*"); {
		case field.Tag != nil:
			tag, _ := strconv.Unquote(field.Tag.Value)
			key, options, _ := strings.Cut(reflect.StructTag(tag).Get("json"), ",")
			if options != "" {
				key += "?"
			}
			fmt.Fprintf(p, "| `%s` | %s | %s |\n", key, p.typeOf(field.Type), meaning)
		case embedded == "model.Ref":
			p.WriteString("| `kind`, `namespace`, `name` | text | |\n")
		case meaning != "":
			fmt.Fprintf(p, "| | | %s |\n", meaning)
			if embedded != "jsonReport" {
				p.rows(embedded)
			}
		}
	}
}

func (p *jsonPage) typeOf(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.StarExpr:
		return p.typeOf(e.X)
	case *ast.ArrayType:
		return "list of " + p.typeOf(e.Elt)
	case *ast.SelectorExpr:
		return cmp.Or(map[string]string{"time.Time": "time", "model.Kind": "text", "model.CauseID": "[cause](causes.md)"}[types.ExprString(e)],
			valuesOf(types.ExprString(e.X), e.Sel.Name), "text")
	}
	name := types.ExprString(expression)
	if p.structs[name] == nil {
		return cmp.Or(map[string]string{"bool": "boolean", "safe": "text", "string": "text"}[name], "number")
	}
	if !slices.Contains(p.described, name) {
		p.described = append(p.described, name)
	}
	heading := strings.ToLower(headingOf(name))
	return fmt.Sprintf("[%s](#%s)", heading, strings.ReplaceAll(heading, " ", "-"))
}

// valuesOf lists the words that a type of the model can have, in the order in which they are declared.
func valuesOf(packageName, typeName string) string {
	scope := declarationsOf(strings.TrimSuffix("model/"+packageName, "/model"))
	var values []*types.Const
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && c.Type() == scope.Lookup(typeName).Type() && c.Val().Kind() == constant.String {
			values = append(values, c)
		}
	}
	slices.SortFunc(values, func(a, b *types.Const) int { return cmp.Compare(a.Pos(), b.Pos()) })
	var words []string
	for _, c := range values {
		if word := constant.StringVal(c.Val()); word != "" {
			words = append(words, "`"+word+"`")
		}
	}
	return strings.Join(words, ", ")
}
