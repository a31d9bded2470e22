package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheReferencesAreCurrent(t *testing.T) {
	for path, want := range references() {
		if page, _ := os.ReadFile(filepath.Join("../..", path)); string(page) != want {
			t.Errorf("%s is out of date: go run ./docs/generate", path)
		}
	}
}

func anchorsOf(page []byte) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(string(heading[1])), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:\s]*)(?:#([\w-]+))?\)`)
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".md" || strings.Contains(path, "testdata") {
			return err
		}
		page, err := os.ReadFile(path)
		for _, found := range link.FindAllStringSubmatch(string(page), -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			content, _ := os.ReadFile(target)
			if _, missing := os.Stat(target); missing != nil || found[2] != "" && !slices.Contains(anchorsOf(content), found[2]) {
				t.Errorf("%s links to %s", path, found[0])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
