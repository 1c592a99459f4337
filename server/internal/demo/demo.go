// Package demo is a small stateful AAP with made-up data.
package demo
