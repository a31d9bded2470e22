// Pricing is a service of the shop that, like many, logs no requests and reports through Prometheus.
package main

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

func price(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, `{"item":%q,"price":3}`, r.PathValue("item"))
}

func main() {
	log := slog.New(slog.NewJSONHandler(os.Stdout, nil))
	total := promauto.NewCounterVec(prometheus.CounterOpts{Name: "http_requests_total"}, []string{"code"})
	took := promauto.NewHistogramVec(prometheus.HistogramOpts{Name: "http_request_duration_seconds"}, nil)
	http.Handle("/metrics", promhttp.Handler())
	http.HandleFunc("/healthz", func(http.ResponseWriter, *http.Request) {})
	http.Handle("/price/{item}", promhttp.InstrumentHandlerDuration(took, promhttp.InstrumentHandlerCounter(total, http.HandlerFunc(price))))
	log.Info("pricing listening", "addr", ":9000")
	log.Error("stopped", "err", http.ListenAndServe(":9000", nil))
}
