package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// fields is a JSON object.
type fields = map[string]any

// awx reaches the instance directly, and not through aap-mcp.
type awx struct {
	url   string
	token string
}

// statusError is a reply other than a success.
type statusError struct {
	request string
	status  int
	body    []byte
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s: %d %.300s", e.request, e.status, e.body)
}

// do sends a request to a path below /api/v2/. body and reply may be nil.
func (a awx) do(ctx context.Context, method, path string, body fields, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var payload io.Reader
	if body != nil {
		payload = strings.NewReader(encode(body))
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(a.url, "/")+"/api/v2/"+path, payload)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return &statusError{method + " " + path, response.StatusCode, data}
	case reply == nil || len(data) == 0:
		return nil
	}
	return json.Unmarshal(data, reply)
}

func (a awx) get(ctx context.Context, path string, reply any) error {
	return a.do(ctx, http.MethodGet, path, nil, reply)
}

// list reads every page of a list.
func list[Row any](ctx context.Context, a awx, path, query string) ([]Row, error) {
	var rows []Row
	for number := 1; ; number++ {
		var page struct {
			Next    string
			Results []Row
		}
		err := a.get(ctx, fmt.Sprintf("%s/?page_size=200&order_by=id&page=%d&%s", path, number, query), &page)
		rows = append(rows, page.Results...)
		if err != nil || page.Next == "" {
			return rows, err
		}
	}
}

// until looks again and again, for ten minutes at most.
func until(ctx context.Context, pause time.Duration, what string, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	for {
		finished, err := done()
		if finished || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", what, ctx.Err())
		case <-time.After(pause):
		}
	}
}

func encode(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // every value here came from JSON or YAML
	return strings.TrimSpace(text.String())
}
