package telemetry

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
)

const scrapeTimeout = 2 * time.Second

// Metrics are one process's.
type Metrics struct {
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
}

// NewMetrics has those of the Go runtime and of the process too.
func NewMetrics(repositories []*change.Service) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.requests = promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "intact_http_request_duration_seconds", Help: "Time to answer a request.",
	}, []string{"method", "route", "status"})
	for _, changes := range repositories {
		watch(promauto.With(prometheus.WrapRegistererWith(prometheus.Labels{"repository": changes.Repository().Name}, m.registry)), changes)
	}
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// ObserveRequest takes a route's pattern and never a path, to bound the label's cardinality.
func (m *Metrics) ObserveRequest(method, route string, status int, took time.Duration) {
	m.requests.WithLabelValues(method, route, strconv.Itoa(status)).Observe(took.Seconds())
}

func watch(factory promauto.Factory, changes *change.Service) {
	steps := factory.NewCounterVec(prometheus.CounterOpts{Name: "intact_change_steps_total", Help: "Steps of confirmed changes, by their outcome."}, []string{"state"})
	for _, state := range []model.ChangeState{model.StateCommitted, model.StateFailed, model.StateRefused} {
		steps.WithLabelValues(string(state))
	}
	changes.OnStep(func(outcome model.ChangeState) { steps.WithLabelValues(string(outcome)).Inc() })

	fromView := func(name, help string, value func(branch.View) int64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			if view := changes.View(); view.Index != nil {
				return float64(value(view))
			}
			return 0
		})
	}
	fromView("intact_workloads", "Workloads on the branch.", func(v branch.View) int64 { return int64(len(v.Index.Workloads)) })
	fromView("intact_problems", "Problems in the branch's files.", func(v branch.View) int64 { return int64(len(v.Index.Problems)) })
	fromView("intact_last_fetch_timestamp_seconds", "When the branch was last fetched.", func(v branch.View) int64 { return v.FetchedAt.Unix() })
	fromView("intact_repository_up", "Whether the latest fetch succeeded.", func(v branch.View) int64 {
		if v.FetchError != nil {
			return 0
		}
		return 1
	})

	for _, state := range []model.ChangeState{model.StateProposed, model.StatePushing, model.StateInReview} {
		options := prometheus.GaugeOpts{Name: "intact_open_changes", Help: "Changes that have not settled.", ConstLabels: prometheus.Labels{"state": string(state)}}
		factory.NewGaugeFunc(options, func() float64 {
			ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
			defer cancel()
			open, err := changes.CountOpen(ctx, state)
			if err != nil {
				return math.NaN()
			}
			return float64(open)
		})
	}
}
