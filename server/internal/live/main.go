// Command live compares aap-mcp's previews and its undo with what an AWX really does.
// packaging/live.sh runs it, and its tests run it against the demo.
//
// It builds a random world, makes random writes through the protocol, and dumps
// the world after each. It judges by those dumps and by the text of the previews
// alone, and shares no code with what makes a preview.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// options are those of one trial.
type options struct {
	url       string
	token     string
	playbooks string // a Git address
	seed      uint64
	writes    int
	undo      bool
	verbose   bool
	out       io.Writer

	poll    time.Duration           // between two looks at a run
	fires   bool                    // let a schedule fire, which takes a minute
	falsify func(*approval.Preview) // for tests of the judge
}

func main() {
	// A closed terminal or pipe must not end the program before it has removed what it made.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := command(ctx, os.Args[1:], os.Getenv, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "live:", err)
		os.Exit(1)
	}
}

func command(ctx context.Context, arguments []string, getenv func(string) string, out io.Writer) error {
	o := options{url: getenv("AAP_MCP_LIVE_URL"), token: getenv("AAP_MCP_LIVE_TOKEN"), out: out, poll: 2 * time.Second}
	flags := flag.NewFlagSet("live.sh", flag.ContinueOnError)
	flags.SetOutput(out)
	disposable := flags.Bool("this-instance-is-disposable", false, "agree to random writes and jobs on the instance")
	flags.StringVar(&o.playbooks, "playbooks", "", "the Git `address` of a repository with the files of packaging/live")
	flags.Uint64Var(&o.seed, "seed", rand.Uint64N(1e6), "picks the world and the writes")
	flags.IntVar(&o.writes, "writes", 100, "how many random writes to make")
	flags.BoolVar(&o.undo, "undo", true, "undo the writes, and make plans")
	flags.BoolVar(&o.fires, "fire", true, "let a schedule fire")
	flags.BoolVar(&o.verbose, "v", false, "print every preview")
	err := flags.Parse(arguments)
	switch {
	case err != nil:
		return err
	case !*disposable:
		return errors.New("this makes random writes and runs jobs. " +
			"If the instance can be thrown away, add -this-instance-is-disposable")
	case o.url == "" || o.token == "":
		return errors.New("set AAP_MCP_LIVE_URL to the address of an AWX, and AAP_MCP_LIVE_TOKEN to a superuser's token")
	case o.playbooks == "":
		return errors.New("push the files of packaging/live to a Git repository, and give its address with -playbooks")
	}

	result, err := run(ctx, o)
	fmt.Fprint(out, result)
	if err == nil && len(result.faults) > 0 {
		return fmt.Errorf("seed %d failed", o.seed)
	}
	return err
}
