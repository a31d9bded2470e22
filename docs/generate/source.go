package main

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

var positions = token.NewFileSet()

// parsePackage reads a folder of this module, without its tests.
func parsePackage(folder string) (files []*ast.File) {
	_, here, _, _ := runtime.Caller(0)
	paths, _ := filepath.Glob(filepath.Join(filepath.Dir(here), "../..", folder, "*.go")) // the pattern is sound
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(positions, path, nil, parser.ParseComments)
		if err != nil {
			panic(err)
		}
		files = append(files, file)
	}
	return files
}

// onlyTime imports the one package that thresholds are written in terms of. Reading the others would take minutes.
type onlyTime struct{}

var timePackage = sync.OnceValues(func() (*types.Package, error) {
	return importer.ForCompiler(positions, "source", nil).Import("time")
})

func (onlyTime) Import(path string) (*types.Package, error) {
	if path != "time" {
		return nil, fmt.Errorf("%s is left out", path)
	}
	return timePackage()
}

var declarations = map[string]*types.Scope{}

// declarationsOf has the constants of a folder of this module, exported or not.
func declarationsOf(folder string) *types.Scope {
	if scope := declarations[folder]; scope != nil {
		return scope
	}
	config := types.Config{Importer: onlyTime{}, IgnoreFuncBodies: true, Error: func(error) {}}
	checked, _ := config.Check(folder, positions, parsePackage(folder), nil) // its errors are about what was left out
	declarations[folder] = checked.Scope()
	return checked.Scope()
}
