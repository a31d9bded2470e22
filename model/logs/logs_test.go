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
		{"Traceback (most recent call last):\n  File \"a.py\", line 1\n    raise KeyError(k)\nKeyError: 'DB_HOST'", "KeyError: 'DB_HOST'"},
		{"ImportError: no name x\n[1] [ERROR] Worker exited with code 3\n[1] [ERROR] Shutting down", "ImportError: no name x"},
		{"a.ValidationError: 1 validation error for Config\nport\n  Not an integer\n  See the manual", "a.ValidationError: 1 validation error for Config: port Not an integer"},
		{"ERROR Application run failed\nx.BeanException: no bean\n" + frames + "Caused by: x.ConnectException: refused\n" + frames, "Caused by: x.ConnectException: refused"},
		{"ERROR Reporter :\n\n*****\nIT FAILED TO START\n*****\n\nDescription:\n\nPort 80 was in use.\n\nAction:\n\nFree it.", "Description: Port 80 was in use."},
		{"thread 'main' panicked at src/main.rs:2:5:\nno such table\nnote: run with a backtrace", "thread 'main' panicked at src/main.rs:2:5: no such table"},
		{"Error: Cannot find module 'pg'\n    at load (node:1)\nnpm ERR! code 1", "Error: Cannot find module 'pg'"},
		{"TimeoutError: slow, will go on\nFATAL: no config", "FATAL: no config"},
		{`{"level":"fatal","msg":"cannot migrate","error":"locked"}` + "\nshutting down", "cannot migrate: locked"},
		{"flag provided but not defined: -x\nUsage of app:\n  -strict\n    \tfail on any error\n  -q, --quiet  log only fatal errors", "flag provided but not defined: -x"},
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
