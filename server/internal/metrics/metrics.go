// Package metrics keeps the Prometheus series. Every label comes from a fixed
// set, never from a caller's text.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// Metrics serves its series over HTTP.
type Metrics struct {
	http.Handler
	ActiveTools     prometheus.Gauge
	Sessions        prometheus.Gauge
	SessionTimeouts prometheus.Counter

	calls, failures, requests, upstream *prometheus.CounterVec
	callTime, requestTime, upstreamTime *prometheus.HistogramVec

	instanceCalls, instanceRequests *prometheus.CounterVec
	instanceTime                    *prometheus.HistogramVec
	instanceUp                      *prometheus.GaugeVec
}

// instanceLabel is not "instance", which Prometheus sets itself to what it scrapes.
const instanceLabel = "instance_name"

// New makes Metrics with a registry of their own.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	seconds := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := []float64{0.01, 0.05, 0.1, 0.5, 1, 2, 5, 10, 30}
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	// Dashboards made for ansible/aap-mcp-server ask for this one.
	counter("telemetry_error_total", "Always 0: there is no telemetry.").WithLabelValues()
	return &Metrics{
		Handler:         promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		ActiveTools:     with.NewGauge(prometheus.GaugeOpts{Name: "mcp_active_tools", Help: "Tools listed at /mcp."}),
		Sessions:        with.NewGauge(prometheus.GaugeOpts{Name: "mcp_sessions_active_total", Help: "Open MCP sessions."}),
		SessionTimeouts: counter("mcp_sessions_timeout_total", "Idle sessions ended to make room for new ones.").WithLabelValues(),
		calls:           counter("mcp_tool_executions_total", "Tool calls; status 0 means no HTTP reply.", "tool_name", "status_code"),
		failures:        counter("mcp_tool_errors_total", "Tool calls that failed or were refused.", "tool_name", "status_code"),
		callTime:        seconds("mcp_tool_execution_duration_seconds", "Time of a tool call, any approval included.", "tool_name"),
		requests:        counter("http_requests_total", "HTTP requests served.", "method", "route", "status_code"),
		requestTime:     seconds("http_request_duration_seconds", "Time to serve an HTTP request.", "method", "route"),
		upstream:        counter("aap_api_calls_total", "Requests sent to a service.", "service", "endpoint", "method", "status_code"),
		upstreamTime:    seconds("aap_api_call_duration_seconds", "Time until a service began to answer.", "service", "method"),

		instanceCalls:    counter("mcp_instance_calls_total", "Tool calls for an instance.", instanceLabel, "outcome"),
		instanceRequests: counter("mcp_instance_api_calls_total", "Requests sent to it.", instanceLabel, "status_code"),
		instanceTime:     seconds("mcp_instance_api_call_duration_seconds", "Time until it began to answer.", instanceLabel),
		instanceUp: with.NewGaugeVec(
			prometheus.GaugeOpts{Name: "mcp_instance_up", Help: "1 if it answered its last check."}, []string{instanceLabel}),
	}
}

// Call counts a finished tool call.
func (m *Metrics) Call(r activity.Record) {
	if r.Status == 0 && r.Outcome == activity.OK {
		r.Status = http.StatusOK // a tool of our own; dashboards read 0 as a failure
	}
	status := strconv.Itoa(r.Status)
	m.calls.WithLabelValues(r.Tool, status).Inc()
	m.callTime.WithLabelValues(r.Tool).Observe(r.Duration.Seconds())
	if r.Outcome != activity.OK && r.Decision != activity.Pending {
		m.failures.WithLabelValues(r.Tool, status).Inc()
	}
	if r.InstanceName != "" {
		m.instanceCalls.WithLabelValues(r.InstanceName, r.Outcome).Inc()
	}
}

// Request counts a served request. route is a pattern.
func (m *Metrics) Request(method, route string, status int, took time.Duration) {
	switch method {
	case http.MethodGet, http.MethodPost, http.MethodDelete, http.MethodOptions, http.MethodHead:
	default:
		method = "other"
	}
	m.requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
	m.requestTime.WithLabelValues(method, route).Observe(took.Seconds())
}

// Upstream counts a request to the instance of that name.
func (m *Metrics) Upstream(instance string, r rest.Request, status int, took time.Duration) {
	m.upstream.WithLabelValues(r.Service, r.Route, r.Method, strconv.Itoa(status)).Inc()
	m.upstreamTime.WithLabelValues(r.Service, r.Method).Observe(took.Seconds())
	m.instanceRequests.WithLabelValues(instance, strconv.Itoa(status)).Inc()
	m.instanceTime.WithLabelValues(instance).Observe(took.Seconds())
}

// SetAnswering says which instances answer, by name. Any other leaves the series.
func (m *Metrics) SetAnswering(instances map[string]bool) {
	m.instanceUp.Reset()
	for name, answers := range instances {
		up := 0.0
		if answers {
			up = 1
		}
		m.instanceUp.WithLabelValues(name).Set(up)
	}
}
