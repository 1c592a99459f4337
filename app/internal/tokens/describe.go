package tokens

import (
	"context"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Info returns what can be known of a token. For one that we did not make, it asks the instance.
func (s Store) Info(
	ctx context.Context, settings config.Settings, instance config.Instance, token string,
) server.TokenInfo {
	if info := s.Made(token); info.Made {
		return info
	}
	info, _ := server.DescribeToken(ctx, settings, instance, token) // then nothing is known
	return info
}

// Describe puts a token's scope and end in a few words. It is empty if neither is known.
func Describe(info server.TokenInfo, now time.Time) string {
	var parts []string
	if info.Scope != "" {
		parts = append(parts, info.Scope+" scope")
	}
	day := info.Expires.In(now.Location()).Format(time.DateOnly)
	switch {
	case info.Expires.IsZero():
	case info.Expires.Before(now):
		parts = append(parts, "ended on "+day)
	default:
		parts = append(parts, "ends on "+day)
	}
	return strings.Join(parts, ", ")
}
