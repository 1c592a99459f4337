package running

import (
	"bufio"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

// Why Dial fails.
var (
	ErrDown     = errors.New("the aap-mcp app is not running")
	ErrNoPort   = errors.New("the aap-mcp app is running but not listening")
	ErrStranger = errors.New("the listener did not prove that it is the aap-mcp app")
)

var errNoRecord = fmt.Errorf("%w where clients can find it: its port is not saved, perhaps as the disk is full", ErrNoPort)

const (
	proofTimeout  = 10 * time.Second
	maxProofReply = 64 << 10
)

// Dial connects to the app and has it prove itself. The connection that it
// returns is the one that gave the proof, so a key is safe on it whoever holds
// the port a moment later.
func Dial(ctx context.Context, dir string) (net.Conn, error) {
	if !Alive(dir) {
		return nil, ErrDown
	}
	r := readRecord(dir)
	if r.Version == 0 {
		return nil, errNoRecord
	}
	if r.Port == 0 {
		return nil, ErrNoPort
	}
	ctx, cancel := context.WithTimeout(ctx, proofTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(r.Port)))
	if err != nil {
		return nil, fmt.Errorf("%w on port %d", ErrNoPort, r.Port)
	}
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if !r.provedBy(conn) || !keep() {
		_ = conn.Close()
		return nil, fmt.Errorf("port %d: %w", r.Port, ErrStranger)
	}
	return conn, nil
}

func (r record) provedBy(conn net.Conn) bool {
	challenge := rand.Text()
	request, _ := http.NewRequest(http.MethodGet, "http://"+conn.RemoteAddr().String()+"/api/v1/health?challenge="+challenge, nil)
	if request.Write(conn) != nil {
		return false
	}
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxProofReply)), request)
	if err != nil {
		return false
	}
	// Closing reads the body to its end, which leaves the connection ready for the next request.
	return response.Body.Close() == nil && !response.Close &&
		hmac.Equal([]byte(response.Header.Get("Aap-Mcp-Proof")), []byte(r.proof(challenge)))
}
