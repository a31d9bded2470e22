package logs

import (
	"strings"
	"testing"
)

func TestTheMostSpecificLinesOfAnErrorAreQuoted(t *testing.T) {
	for log, want := range map[string]string{
		"[ERROR] auth: error authenticating:\n  error=\n  | URL: PUT http://vault:8200\n  | Code: 403. Errors:\n  | * role not authorized\n   backoff=2s": "[ERROR] auth: error authenticating: Code: 403. role not authorized",
		"port must be a number\nError: use --help to see the required options":                                                                            "port must be a number",
		`{"level":"error","msg":"start failed","context":{"error":"no such table"}}`:                                                                      "start failed: no such table",
	} {
		if got := Telling(strings.Split(log, "\n"), 50); got != want {
			t.Errorf("%q gives %q", log, got)
		}
	}
}

func TestOnlyAMigrationThatRanCounts(t *testing.T) {
	for line, want := range map[string]bool{
		"INFO Running upgrade 4be1 -> 9f30, add tax":         true,
		"  Applying shop.0002_add_tax... OK":                 true,
		`Migrating schema "public" to version "2 - add tax"`: true,
		"== 20260301 AddTax: migrated (0.01s) ==":            true,
		"Running migrations:":                                false,
		"  No migrations to apply.":                          false,
		"Successfully applied 0 migrations":                  false,
		"copying files":                                      false,
	} {
		if got := AppliedMigration([]string{line}) != ""; got != want {
			t.Errorf("%q: %t", line, got)
		}
	}
}
