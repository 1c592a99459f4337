package lookup

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
)

// A batch reads several objects in one request on its first call, and gives their bodies by path.
type batch = func() map[string][]byte

// expect makes no request. But if these are many, the first read of one brings
// the others too. It is for a collection whose rows are its whole objects.
func (r *Reader) expect(collection string, ids []model.ID) {
	ids = distinct.Sorted(ids)
	if len(ids) <= atOnce {
		return
	}
	pathOf := func(id string) string { return collection + "/" + id + "/" }
	for some := range slices.Chunk(ids, pageSize) {
		texts := make([]string, len(some))
		for i, id := range some {
			texts[i] = string(id)
		}
		read := sync.OnceValue(func() map[string][]byte {
			// What the list lacks is read by itself, which also says why it is missing.
			rows, _, _ := Page[json.RawMessage](r, collection+"/", "id__in", strings.Join(texts, ","))
			bodies := map[string][]byte{}
			for _, row := range rows {
				bodies[pathOf(gjson.GetBytes(row, "id").Raw)] = row
			}
			return bodies
		})
		for _, id := range texts {
			r.batches.LoadOrStore(keyOf(r.request(pathOf(id))), read)
		}
	}
}

// fromBatch is nil for an object that no batch has.
func (r *Reader) fromBatch(key, path string) []byte {
	read, expected := r.batches.Load(key)
	if !expected {
		return nil
	}
	return read.(batch)()[path]
}
