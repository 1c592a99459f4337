// Package everyday has only a test: twenty everyday jobs, done through the protocol as by
// a model that knows nothing but the tools' descriptions. packaging/everyday.sh runs it.
package everyday
