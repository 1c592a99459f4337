// Package memo spares a call the work that the calls before it have done.
package memo

import (
	"encoding/json"
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// Of returns compute, made to remember at most size results. They are shared, so nobody may change one.
// The function is safe for concurrent use.
func Of[V any](size int, compute func(string) V) func(string) V {
	type entry struct {
		key   string
		value V
	}
	slots := make([]atomic.Pointer[entry], size)
	seed := maphash.MakeSeed()
	return func(key string) V {
		slot := &slots[maphash.String(seed, key)%uint64(size)]
		if known := slot.Load(); known != nil && known.key == key {
			return known.value
		}
		own := strings.Clone(key) // or a short key would keep the whole text that it is part of
		fresh := &entry{own, compute(own)}
		slot.Store(fresh)
		return fresh.value
	}
}

// JSON returns a decoder that remembers its latest results, as Of does.
func JSON[V any]() func([]byte) (V, error) {
	type result struct {
		value V
		err   error
	}
	decode := Of(32, func(text string) (r result) {
		r.err = json.Unmarshal([]byte(text), &r.value)
		return r
	})
	return func(data []byte) (V, error) {
		r := decode(string(data))
		return r.value, r.err
	}
}
