package rules_test

import (
	"io/fs"
	"os"
	"path"
	"testing"

	"github.com/rolltop/rolltop/internal/fixtures/textfixture"
)

// modelFolder holds every package of rules.
var modelFolder = os.DirFS("../..")

// textFixtures returns the testdata/*.yaml of each package in the table, by path.
func textFixtures(t *testing.T) map[string]*textfixture.Fixture {
	t.Helper()
	all := map[string]*textfixture.Fixture{}
	for _, folder := range ruleFolders(t) {
		files, _ := fs.Glob(modelFolder, path.Join(folder, "testdata/*.yaml")) // the pattern is well formed
		for _, file := range files {
			content, err := fs.ReadFile(modelFolder, file)
			if err == nil {
				all[file], err = textfixture.Parse(content)
			}
			if err != nil {
				t.Fatalf("%s: %v", file, err)
			}
		}
	}
	return all
}

// With -v, it prints the report of each fixture.
func TestFixtures(t *testing.T) {
	for file, fixture := range textFixtures(t) {
		t.Run(path.Base(file), func(t *testing.T) {
			outcome, err := fixture.Judge()
			if err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			t.Log("\n" + outcome.Report)
			for _, fault := range outcome.Faults(fixture.Expect) {
				t.Errorf("%s %s", file, fault)
			}
		})
	}
}
