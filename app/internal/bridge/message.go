package bridge

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// maxRequest is the app's own limit on a request.
	maxRequest = 4 << 20
	maxReply   = 64 << 20

	modernVersion = "2026-07-28"

	codeParse          = -32700
	codeInvalidRequest = -32600
	codeMethodNotFound = -32601
	codeInternal       = -32603
)

// message is a JSON-RPC message on one line. It is passed on as it came, so nothing in it is rounded or lost.
type message []byte

func (m message) get(path string) gjson.Result { return gjson.GetBytes(m, path) }
func (m message) method() string               { return m.get("method").Str }

// id returns the id as JSON, or "null".
func (m message) id() json.RawMessage {
	if id := m.get("id"); (id.Type == gjson.String || id.Type == gjson.Number) && gjson.Valid(id.Raw) {
		return json.RawMessage(id.Raw)
	}
	return json.RawMessage("null")
}

func (m message) isRequest() bool  { return m.method() != "" && string(m.id()) != "null" }
func (m message) isResponse() bool { return m.get("result").Exists() || m.get("error").Exists() }

func (m message) onlyLists() bool {
	return strings.HasSuffix(m.method(), "/list") || m.method() == "server/discover"
}

// version is the protocol version that a modern message carries, or "" for a legacy one.
func (m message) version() string {
	if version := m.get(`params._meta.io\.modelcontextprotocol/protocolVersion`).Str; version != "" {
		return version
	}
	if m.method() == "server/discover" {
		return modernVersion
	}
	return ""
}

// object is JSON whose shape the protocol defines.
type object = map[string]any

func encode(fields object) message {
	fields["jsonrpc"] = "2.0"
	data, _ := json.Marshal(fields)
	return data
}

func (m message) failure(code int, text string) message {
	return encode(object{"id": m.id(), "error": object{"code": code, "message": text}})
}

func (m message) result(fields object) message {
	if m.version() != "" {
		fields["resultType"] = "complete"
	}
	return encode(object{"id": m.id(), "result": fields})
}

// readLines passes on each message of a client, or the error reply for a line that holds none.
func readLines(in io.Reader, handle, refuse func(message)) error {
	reader := bufio.NewReaderSize(in, maxRequest)
	for {
		line, err := reader.ReadSlice('\n')
		m := message(bytes.Clone(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))))
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			refuse(m.failure(codeInvalidRequest, "the message is longer than 4 MiB; send less at a time"))
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = reader.ReadSlice('\n')
			}
		case len(m) == 0:
		case !json.Valid(m):
			refuse(message(nil).failure(codeParse, "the line is not JSON"))
		case m[0] != '{' || m.method() == "" && !m.isResponse():
			refuse(m.failure(codeInvalidRequest, "send one JSON-RPC object on each line; batches are not supported"))
		default:
			handle(m)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readEvents passes on each message of an event stream, until handle returns false.
func readEvents(stream io.Reader, handle func(message) bool) {
	scanner := bufio.NewScanner(stream)
	scanner.Buffer(nil, maxReply)
	var data []byte
	for scanner.Scan() {
		if part, ok := bytes.CutPrefix(scanner.Bytes(), []byte("data:")); ok {
			data = append(data, part...)
		} else if len(scanner.Bytes()) == 0 {
			if m := oneLine(data); m != nil && !handle(m) {
				return
			}
			data = data[:0]
		}
	}
}

// oneLine returns nil for anything but a JSON-RPC message.
func oneLine(data []byte) message {
	var line bytes.Buffer
	if json.Compact(&line, data) != nil || message(line.Bytes()).get("jsonrpc").Str != "2.0" {
		return nil
	}
	return line.Bytes()
}
