// Reviews is a service of the shop with a JSON access log that has durations.
package main

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"time"
)

var log = slog.New(slog.NewJSONHandler(os.Stdout, nil))

func reviews(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, `{"item":%q,"stars":4}`, r.PathValue("item"))
}

type answer struct {
	http.ResponseWriter
	status int
}

func (a *answer) WriteHeader(status int) {
	a.status = status
	a.ResponseWriter.WriteHeader(status)
}

func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, sent := time.Now(), &answer{w, http.StatusOK}
		next.ServeHTTP(sent, r)
		log.Info("request", "method", r.Method, "path", r.URL.Path, "status", sent.status,
			"duration_ms", float64(time.Since(start).Microseconds())/1000, "user_agent", r.UserAgent())
	})
}

func main() {
	http.HandleFunc("/healthz", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("/reviews/{item}", reviews)
	log.Info("reviews listening", "addr", ":9100")
	log.Error("stopped", "err", http.ListenAndServe(":9100", logged(http.DefaultServeMux)))
}
