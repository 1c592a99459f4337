package spec

import (
	"io"
	"maps"
	"sync"
	"unsafe"
	"weak"

	"golang.org/x/sync/singleflight"
)

// Shared compiles equal documents once, and gives every instance that has one
// the same operations. The zero value is ready, and safe for concurrent use.
type Shared struct {
	compiling singleflight.Group

	mu    sync.Mutex
	inUse map[string]weakOperations // by the document's name in the cache
}

// weakOperations is a slice that does not keep its operations alive, so they go with their last tool.
type weakOperations struct {
	first weak.Pointer[Operation]
	count int
}

// Load is the package's Load, for a document that is not already in use. A nil Shared shares nothing.
func (s *Shared) Load(service string, document io.ReadSeeker, cacheDir string) ([]Operation, error) {
	if s == nil {
		return Load(service, document, cacheDir)
	}
	name, err := cacheFile("", "", service, document, io.Discard)
	if err != nil {
		return nil, err
	}
	result, err, _ := s.compiling.Do(name, func() (any, error) {
		if operations := s.find(name); operations != nil {
			return operations, nil
		}
		operations, err := Load(service, document, cacheDir)
		if len(operations) > 0 {
			s.remember(name, operations)
		}
		return operations, err
	})
	operations, _ := result.([]Operation)
	return operations, err
}

func (s *Shared) find(name string) []Operation {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.inUse[name]
	first := known.first.Value()
	if first == nil {
		return nil
	}
	return unsafe.Slice(first, known.count)
}

func (s *Shared) remember(name string, operations []Operation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inUse == nil {
		s.inUse = map[string]weakOperations{}
	}
	maps.DeleteFunc(s.inUse, func(_ string, old weakOperations) bool { return old.first.Value() == nil })
	s.inUse[name] = weakOperations{weak.Make(&operations[0]), len(operations)}
}
