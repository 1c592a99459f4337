package rest

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"syscall"
)

// Error is a failed request, in words for the model. Services make one for a
// bad status too, so that the status reaches the result, metrics and audit log.
type Error struct {
	Message string
	Status  int // 0 when no reply came
	Cause   error
}

func (e *Error) Error() string {
	if e.Cause == nil {
		return e.Message
	}
	return fmt.Sprintf("%s (%v)", e.Message, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// Status returns the HTTP status behind err, or 0.
func Status(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

// Untrusted reports whether err is a certificate that failed verification.
func Untrusted(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}

const plainHTTP = "for plain HTTP, which sends the token unencrypted, start the address with http://"

// refused reports that a host was reached, and nothing listens on the port.
func refused(err error) bool {
	const onWindows = syscall.Errno(10061)
	return errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, onWindows)
}

func (c *Client) failure(r Request, cause error, mayHaveArrived bool) error {
	host := "the server"
	usualHTTPS := false // as an address is taken that was typed with no scheme and no port
	if u, err := url.Parse(r.URL); err == nil {
		host = u.Host
		usualHTTPS = u.Scheme == "https" && u.Port() == ""
	}
	proxy := c.proxyHost(r)
	var message string
	switch {
	case Untrusted(cause):
		message = "the certificate of " + host + " is not trusted; set a CA file that holds its issuer"
	case proxy == "" && (errors.Is(cause, http.ErrSchemeMismatch) || errors.As(cause, new(tls.RecordHeaderError))):
		message = host + " does not speak HTTPS; " + plainHTTP
	case errors.Is(cause, context.DeadlineExceeded):
		message = host + " did not answer in time"
		if proxy != "" {
			message += ", through the proxy " + proxy
		}
	case errors.Is(cause, context.Canceled):
		message = "the request to " + host + " was canceled"
	case mayHaveArrived:
		message = "the connection to " + host + " broke"
	case proxy != "":
		message = host + " cannot be reached through the proxy " + proxy +
			"; check both addresses, the network and any VPN"
	case usualHTTPS && refused(cause):
		message = host + " refuses HTTPS connections, so it is down or serves only plain HTTP; " + plainHTTP
	default:
		message = host + " is down or unreachable; " +
			"check the address, the network and any VPN, and whether it needs a proxy"
	}
	failure := &Error{Message: message, Cause: cause}
	if r.Writes() && mayHaveArrived {
		return MaybeSent(failure)
	}
	return undelivered(r, failure)
}

// undelivered is the error of a request that did not reach its server.
func undelivered(r Request, failure *Error) error {
	if !r.Writes() {
		return failure
	}
	failure.Message += ". Nothing was sent"
	return NotSent(failure)
}

func tooLarge(r Request, limit int64) error {
	message := fmt.Sprintf("the reply is over the limit of %d MiB", limit>>20)
	if r.Writes() {
		return MaybeSent(&Error{Message: message})
	}
	return &Error{Message: message + "; ask for less, such as a smaller page"}
}
