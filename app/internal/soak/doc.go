// Package soak holds one test: the server and the bridge under load and faults.
package soak
