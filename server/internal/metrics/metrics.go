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

// New makes Metrics with a registry of their own.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	seconds := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := []float64{0.01, 0.05, 0.1, 0.5, 1, 2, 5, 10, 30}
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	// Dashboards made for ansible/aap-mcp-server ask for this one.
	counter("telemetry_error_total", "Always 0: there is no telemetry.").WithLabelValues()
	m := &Metrics{Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{})}
	m.ActiveTools = gauge("mcp_active_tools", "Tools listed at /mcp.").WithLabelValues()
	m.Sessions = gauge("mcp_sessions_active_total", "Open MCP sessions.").WithLabelValues()
	timeouts := counter("mcp_sessions_timeout_total", "Idle sessions ended to make room for new ones.")
	m.SessionTimeouts = timeouts.WithLabelValues()

	const tool, status = "tool_name", "status_code"
	m.calls = counter("mcp_tool_executions_total", "Tool calls; status 0 means no HTTP reply.", tool, status)
	m.failures = counter("mcp_tool_errors_total", "Tool calls that failed or were refused.", tool, status)
	m.callTime = seconds("mcp_tool_execution_duration_seconds", "Time of a tool call, any approval included.", tool)
	m.requests = counter("http_requests_total", "HTTP requests served.", "method", "route", status)
	m.requestTime = seconds("http_request_duration_seconds", "Time to serve an HTTP request.", "method", "route")
	m.upstream = counter("aap_api_calls_total", "Requests sent to a service.", "service", "endpoint", "method", status)
	m.upstreamTime = seconds("aap_api_call_duration_seconds", "Time until a service began to answer.", "service", "method")

	const instance = "instance_name" // Prometheus sets "instance" itself, to what it scrapes
	m.instanceCalls = counter("mcp_instance_calls_total", "Tool calls for an instance.", instance, "outcome")
	m.instanceRequests = counter("mcp_instance_api_calls_total", "Requests sent to an instance.", instance, status)
	m.instanceTime = seconds("mcp_instance_api_call_duration_seconds", "Time until an instance began to answer.", instance)
	m.instanceUp = gauge("mcp_instance_up", "1 if an instance answered its last check.", instance)
	return m
}

// Call counts a finished tool call.
func (m *Metrics) Call(r activity.Record) {
	if r.Status == 0 && (r.Outcome == activity.OK || r.Joined) {
		r.Status = http.StatusOK // a tool of our own; dashboards read 0 as a failure
	}
	status := strconv.Itoa(r.Status)
	m.calls.WithLabelValues(r.Tool, status).Inc()
	m.callTime.WithLabelValues(r.Tool).Observe(r.Duration.Seconds())
	if r.Outcome != activity.OK && r.Decision != activity.Pending && !r.Joined {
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
