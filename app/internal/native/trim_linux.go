//go:build cgo

package native

/*
#include <malloc.h>

static void trim(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

// trimCHeap returns the pages that OpenGL has freed. By itself glibc returns only those at the heap's end.
func trimCHeap() { C.trim() }
