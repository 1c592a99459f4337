package rest

import "errors"

// outcomeUnknown ends the error of a write that may have been carried out.
const outcomeUnknown = "The outcome is unknown: the change may have been made. It was not retried. " +
	"Read the object, or list the newest runs, before trying again"

type notSentError struct{ error }

func (e notSentError) Unwrap() error { return e.error }

type maybeSentError struct{ error }

func (e maybeSentError) Unwrap() error { return e.error }

// NotSent marks the error of a write that never left this program. It adds no
// words, so err itself must tell the model that nothing was changed.
func NotSent(err error) error { return notSentError{err} }

// MaybeSent marks the error of a write that may have been carried out, and adds what to do about it.
func MaybeSent(err *Error) error {
	advised := *err
	advised.Message += ". " + outcomeUnknown
	return maybeSentError{&advised}
}

// IsNotSent reports whether err was marked by NotSent.
func IsNotSent(err error) bool {
	_, ok := errors.AsType[notSentError](err)
	return ok
}

// IsMaybeSent reports whether err was marked by MaybeSent.
func IsMaybeSent(err error) bool {
	_, ok := errors.AsType[maybeSentError](err)
	return ok
}
