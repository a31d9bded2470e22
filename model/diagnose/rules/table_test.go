package rules_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, file string) *ast.File {
	t.Helper()
	source, err := fs.ReadFile(modelFolder, file)
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := parser.ParseFile(token.NewFileSet(), file, source, 0)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

const tableFile = "diagnose/rules/rules.go"

// ruleFolders returns the folder in model of each package that the table takes rules from, by the package's name.
func ruleFolders(t *testing.T) map[string]string {
	t.Helper()
	folders := map[string]string{}
	for _, imported := range parse(t, tableFile).Imports {
		_, folder, isInModel := strings.Cut(strings.Trim(imported.Path.Value, `"`), "/rolltop/model/")
		if isInModel && folder != "diagnose" {
			folders[path.Base(folder)] = folder
		}
	}
	canaryTools, _ := fs.Glob(modelFolder, "canary/*/rules.go") // the pattern is well formed
	for _, file := range canaryTools {
		folders[path.Base(path.Dir(file))] = path.Dir(file)
	}
	return folders
}

// namesUsedIn lists the names that a file uses, each with its package, as in nodes.Down. A function's own declaration
// is no use of it.
func namesUsedIn(file *ast.File) (names []string) {
	declared := map[*ast.Ident]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			declared[node.Name] = true
		case *ast.SelectorExpr:
			declared[node.Sel] = true
			if from, ok := node.X.(*ast.Ident); ok {
				names = append(names, from.Name+"."+node.Sel.Name)
			}
		case *ast.Ident:
			if !declared[node] {
				names = append(names, file.Name.Name+"."+node.Name)
			}
		}
		return true
	})
	return names
}

// functionsIn lists the functions that a file declares, each with its package.
func functionsIn(file *ast.File) (names []string) {
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv == nil {
			names = append(names, file.Name.Name+"."+function.Name.Name)
		}
	}
	return names
}

func TestNoRuleCallsAnother(t *testing.T) {
	sources := map[string]*ast.File{}
	for _, folder := range ruleFolders(t) {
		files, _ := fs.Glob(modelFolder, folder+"/*.go") // the pattern is well formed
		for _, file := range files {
			if !strings.HasSuffix(file, "_test.go") {
				sources[file] = parse(t, file)
			}
		}
	}
	inTable, isRule := namesUsedIn(parse(t, tableFile)), map[string]bool{}
	for _, source := range sources {
		for _, name := range functionsIn(source) {
			isRule[name] = slices.Contains(inTable, name)
		}
	}
	if !isRule["nodes.Down"] {
		t.Fatal("the rules were not found in", tableFile)
	}
	for file, source := range sources {
		for _, name := range namesUsedIn(source) {
			if isRule[name] {
				t.Errorf("%s uses the rule %s. Declare a property of its cause, and ask Pass.HasFound.", file, name)
			}
		}
	}
}
