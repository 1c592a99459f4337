// Command bare is the benchmark's baselines for the server.
//
//	bare serve URL     a go-sdk server whose one tool fetches URL
//	bare load FILE...  loads OpenAPI files with kin-openapi
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	if os.Args[1] == "serve" {
		log.Fatal(serve(os.Args[2]))
	}
	for _, file := range os.Args[2:] {
		if _, err := openapi3.NewLoader().LoadFromFile(file); err != nil {
			log.Fatal(err)
		}
	}
}

func serve(url string) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "bare"}, nil)
	server.AddTool(&mcp.Tool{Name: "jobs_retrieve", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
			request.Header.Set("Authorization", call.Extra.Header.Get("Authorization"))
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return nil, err
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(body)}}}, err
		})
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s/mcp\n", l.Addr())
	return http.Serve(l, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
}
