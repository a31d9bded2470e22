// Command repositories serves the lab's Git repositories and charts, for Argo CD and Flux to deploy from.
//
// Usage: repositories ADDRESS FOLDER. FOLDER/git/NAME.git is at /git/NAME.git, and FOLDER/charts is at /charts.
package main

import (
	"log"
	"net/http"
	"net/http/cgi" //nolint:gosec // the flaw that this rule is about was mended in Go 1.6.3
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

func main() {
	address, folder := os.Args[1], os.Args[2]
	git, err := exec.LookPath("git")
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("/charts/", http.FileServer(http.Dir(folder)))
	http.Handle("/git/", &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Root: "/git",
		Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + filepath.Join(folder, "git")},
	})
	log.Fatal((&http.Server{Addr: address, ReadHeaderTimeout: time.Minute}).ListenAndServe())
}
