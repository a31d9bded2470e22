package main

import (
	"os"
	"testing"
)

func TestTheKeyReferenceIsCurrent(t *testing.T) {
	if page, _ := os.ReadFile("../keys.md"); string(page) != keyReference() {
		t.Error("docs/keys.md is out of date: go run ./docs/generate")
	}
}

func TestTheCauseReferenceIsCurrent(t *testing.T) {
	if page, _ := os.ReadFile("../causes.md"); string(page) != causeReference() {
		t.Error("docs/causes.md is out of date: go run ./docs/generate")
	}
}
