package logs

import (
	"strings"
	"testing"
)

func TestTheLineThatExplainsACrashIsPicked(t *testing.T) {
	frames := strings.Repeat("\tat x.Y.run(Y.java:1)\n", 80)
	for _, c := range [][2]string{
		{"starting\npanic: nil map\n\ngoroutine 1 [running]:\nmain.fail(0x1)\n\t/src/errors.go:9 +0x1\nexit status 2", "panic: nil map"},
		{"fatal error: all asleep\n\ngoroutine 7 [select]:\nx.(*T).Err({0x1, 0x2})\n\tx.test/err/t.go:4 +0x9\ncreated by x.Error in goroutine 1", "fatal error: all asleep"},
		{"Traceback (most recent call last):\n  File \"a.py\", line 1\n    raise KeyError(k)\nKeyError: 'DB_HOST'",
			"KeyError: 'DB_HOST'"},
		{"ImportError: no name x\n[1] [ERROR] Worker exited with code 3\n[1] [ERROR] Shutting down",
			"ImportError: no name x"},
		{"a.ValidationError: 1 validation error for Config\nport\n  Not an integer\n  See the manual",
			"a.ValidationError: 1 validation error for Config: port Not an integer"},
		{"ERROR Application run failed\nx.BeanException: no bean\n" + frames + "Caused by: x.ConnectException: refused\n" + frames, "Caused by: x.ConnectException: refused"},
		{"ERROR Reporter :\n\n*****\nIT FAILED TO START\n*****\n\nDescription:\n\nPort 80 was in use.\n\nAction:\n\nFree it.", "Description: Port 80 was in use."},
		{"thread 'main' panicked at src/main.rs:2:5:\nno such table\nnote: run with a backtrace",
			"thread 'main' panicked at src/main.rs:2:5: no such table"},
		{"Error: Cannot find module 'pg'\n    at load (node:1)\nnpm ERR! code 1", "Error: Cannot find module 'pg'"},
		{"TimeoutError: slow, will go on\nFATAL: no config", "FATAL: no config"},
		{`{"level":"fatal","msg":"cannot migrate","error":"locked"}` + "\nshutting down", "cannot migrate: locked"},
		{"flag provided but not defined: -x\nUsage of app:\n  -strict\n    \tfail on any error\n  -q, --quiet  log only fatal errors", "flag provided but not defined: -x"},
		{"flag provided but not defined: -x\nUsage of /app:\n  -strict\n        Treat a gap as an error\n" +
			strings.Repeat("  -n int\n        How many\n", 60), "flag provided but not defined: -x"},
		{"unknown command \"sevre\"\nUsage:\n  app [command]\n\nExits with 2 on a fatal error.\n\nCommands:\n  check  Fail on error",
			`unknown command "sevre"`},
		{"usage: app [-h]\n           [--fail-on-error]\napp: error: unrecognized arguments: -x",
			"app: error: unrecognized arguments: -x"},
		{"Usage: app FILE\n  FILE  fails if missing", "Usage: app FILE"},
		{"error: no role \"app\"\n    at Parser.parse (/a.js:1:2) {\n  length: 9,\n  severity: 'FATAL',\n  routine: 'auth'\n}\n\nNode.js v20",
			`error: no role "app"`},
		{strings.Repeat("W0301 12:00:00.1 1 a.go:5] cannot list pods: forbidden\n",
			3) + "F0301 12:02:00.1 1 b.go:77] timed out waiting for caches",
			"W0301 12:00:00.1 1 a.go:5] cannot list pods: forbidden"},
		{"ERROR dial db: connection refused\nFATAL giving up after 5 attempts", "ERROR dial db: connection refused"},
		{"WARN no such file: extra.conf\nFATAL timed out waiting for the lock", "FATAL timed out waiting for the lock"},
		{"WARN metrics refused\nWARN metrics refused\nFATAL dial db:5432: i/o timeout",
			"FATAL dial db:5432: i/o timeout"},
		{"INFO fatal errors go to the pager\nERROR no license", "ERROR no license"},
		{"Error: the config is invalid because\nport is not a number\nbye",
			"Error: the config is invalid because port is not a number"},
		{"Error: cannot load plugins\n  auth needs version 2\nbye", "Error: cannot load plugins auth needs version 2"},
		{"FATAL:  files are incompatible\nDETAIL:  made by version 15",
			"FATAL:  files are incompatible DETAIL:  made by version 15"},
		{"one\ntwo\n", "two"},
		{"one\n42", "one"},
		{"42", "42"},
	} {
		if got := Telling(strings.Split(c[0], "\n"), 50); got != c[1] {
			t.Errorf("of %q it picks %q", c[0], got)
		}
	}
}

func TestWhereAServerListens(t *testing.T) {
	for line, want := range map[string]bool{
		"Running on http://127.0.0.1:8080":                 true,
		"Listening at: http://[::1]:8000 (1)":              true,
		"Tomcat started on port(s): 8081 (http)":           true,
		"listening on :9090":                               true,
		"started at 10:00:00":                              false,
		"Started App in 3.2 seconds (JVM running for 4.1)": false,
		"cannot listen on 0.0.0.0:80: denied":              false,
	} {
		if got := len(Listening([]string{line})) > 0; got != want {
			t.Errorf("%q: %v", line, got)
		}
	}
}

func TestAComplaintAboutWhatChangedIsPreferred(t *testing.T) {
	lines := []string{"cannot resolve db-new", "ERROR worker stopped"}
	if got := Telling(lines, 50, "DB-new"); got != lines[0] {
		t.Errorf("it picks %q", got)
	}
	for _, other := range [][]string{{"using db-new", "ERROR worker stopped"}, {lines[0], "panic: nil map"}} {
		if got := Telling(other, 50, "db-new"); got != other[1] {
			t.Errorf("of %q it picks %q", other, got)
		}
	}
}
