package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/config"
)

const tokenVariable = "BEARER_TOKEN_OAUTH2_AUTHENTICATION"

type serveFlags struct {
	config, listen string
	demo           bool
}

func serveCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the MCP server with no desktop",
		Long: `Run the MCP server with no desktop. Callers present their own AAP token as a bearer.

Settings come from the environment, then ./.env, then ./aap-mcp.yaml; none is required.`,
		Example: "  BASE_URL=https://aap.example.com aap-mcp serve\n  aap-mcp serve --demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			collectLessOften()
			return serve(cmd.Context(), flags, cmd.OutOrStdout(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
		},
	}
	cmd.Flags().StringVar(&flags.config, "config", "", "the settings `file` (default ./"+config.FileName+")")
	cmd.Flags().StringVar(&flags.listen, "listen", "",
		"the `address` to listen on (default 127.0.0.1 and the port setting)")
	cmd.Flags().BoolVar(&flags.demo, "demo", false, "serve a made-up AAP, to try things out")
	return cmd
}

func serve(ctx context.Context, flags serveFlags, out io.Writer, logger *slog.Logger) error {
	options, err := serveOptions(flags, logger)
	if err != nil {
		return err
	}
	if options.Audit != nil {
		defer options.Audit.Close()
	}
	address := cmp.Or(flags.listen, net.JoinHostPort("127.0.0.1", strconv.Itoa(options.Settings.Port)))
	l, err := net.Listen("tcp", address)
	if err != nil {
		const advice = "if the port is in use, stop what holds it, or set MCP_PORT or --listen"
		return fmt.Errorf("cannot listen on %s; %s: %w", address, advice, err)
	}
	defer l.Close()
	switch loopback := l.Addr().(*net.TCPAddr).IP.IsLoopback(); {
	case options.DefaultBearer != "" && loopback:
		logger.Warn(tokenVariable +
			" is set: any program on this computer can use AAP through this server, with no token of its own")
	case options.DefaultBearer != "":
		logger.Warn(tokenVariable +
			" admits nobody, because the listener is not loopback: callers must present their own token")
	case !loopback:
		logger.Warn("listening beyond this computer in plain HTTP; put a TLS proxy in front")
	}

	s, err := server.New(options)
	if err != nil {
		return err
	}
	defer s.Close()
	defer context.AfterFunc(ctx, s.Close)()
	greet(out, "http://"+l.Addr().String()+"/mcp", options)
	return s.Serve(l)
}

func serveOptions(flags serveFlags, logger *slog.Logger) (server.Options, error) {
	o := server.Options{Demo: flags.demo, Logger: logger}
	dotEnv, err := config.ReadDotEnv(".env")
	if err != nil {
		return o, err
	}
	env := config.Env{}
	maps.Copy(env, dotEnv)
	maps.Copy(env, config.Environ())
	if flags.config != "" {
		if _, err := os.Stat(flags.config); err != nil {
			return o, fmt.Errorf("cannot read the file given to --config: %w", err)
		}
	}
	loaded, err := config.Load(cmp.Or(flags.config, config.FileName), env)
	if err != nil {
		return o, err
	}
	for _, warning := range loaded.Warnings {
		logger.Warn("settings: " + warning)
	}
	o.Settings = loaded.Settings
	if !flags.demo {
		o.DefaultBearer = strings.TrimSpace(env[tokenVariable])
		if o.Settings.BaseURL == "" {
			o.Settings.BaseURL = "https://localhost"
			logger.Warn("BASE_URL is not set, so AAP is expected at https://localhost; to look around without one, add --demo")
		}
	}

	if cache, err := os.UserCacheDir(); err == nil {
		o.CacheDir = filepath.Join(cache, "aap-mcp")
	}
	switch dir, err := config.Dir(); {
	case o.Settings.AuditLog != "":
		o.Audit = activity.Open(o.Settings.AuditLog)
	case !flags.demo && err == nil:
		o.Audit = activity.Open(filepath.Join(dir, "logs", "audit-serve.jsonl"))
	case flags.demo && o.CacheDir != "": // a demo leaves the settings folder alone
		o.Audit = activity.Open(filepath.Join(o.CacheDir, "audit-demo.jsonl"))
	default:
		logger.Warn("there is nowhere to keep the audit log, so writes will be refused; set audit_log", "error", err)
	}
	return o, nil
}

func greet(out io.Writer, url string, o server.Options) {
	instance, token, writes := o.Settings.BaseURL, "<your AAP token>", "off (ALLOW_WRITE_OPERATIONS=true turns it on)"
	if o.Demo {
		instance, token = "a demo with made-up data", server.DemoToken
	}
	if o.Settings.AllowWrites {
		writes = "on"
	}
	fmt.Fprintf(out, `aap-mcp %s is ready at %s
  Instance:     %s
  Write access: %s
Connect an MCP client to that address with the header "Authorization: Bearer %s", for example:
  claude mcp add --transport http aap %[2]s --header "Authorization: Bearer %[5]s"
`, server.Version, url, instance, writes, token)
}
