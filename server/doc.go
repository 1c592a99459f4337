// Package server is the MCP server of aap-mcp, with no desktop in it.
package server
