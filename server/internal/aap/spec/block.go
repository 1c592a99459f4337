package spec

import (
	"encoding/binary"
	"hash/crc32"
	"unsafe"
)

// A block holds a document's operations, the same in memory and on disk:
//
//	magic | texts, each distinct one once | index | number of operations | checksum
//
// The index has an offset and a length for each field of each operation. All
// numbers are 32 bits, little-endian.
const (
	magic     = "aap-mcp tools 1\n"
	entrySize = 9 * 8
)

var le = binary.LittleEndian

type packer struct {
	texts, index []byte
	offsets      map[string]uint32
}

func (p *packer) add(o Operation) {
	if p.offsets == nil {
		p.texts, p.offsets = []byte(magic), map[string]uint32{}
	}
	for _, text := range [entrySize / 8]string{
		o.Name, o.Aliases, o.Description, o.Keywords, o.Method, o.Route,
		string(o.Schema), string(o.ListSchema), string(o.Binding),
	} {
		offset, stored := p.offsets[text]
		if !stored {
			offset = uint32(len(p.texts))
			p.offsets[text] = offset
			p.texts = append(p.texts, text...)
		}
		p.index = le.AppendUint32(le.AppendUint32(p.index, offset), uint32(len(text)))
	}
}

func (p *packer) bytes() []byte {
	block := make([]byte, 0, len(p.texts)+len(p.index)+8) // no spare room: it lives as long as its tools
	block = append(append(block, p.texts...), p.index...)
	block = le.AppendUint32(block, uint32(len(p.index)/entrySize))
	return le.AppendUint32(block, crc32.ChecksumIEEE(block))
}

// unpack slices a block into its operations. It gives nil for a damaged one.
func unpack(block []byte) []Operation {
	end := len(block) - 8
	if end < len(magic) || string(block[:len(magic)]) != magic || le.Uint32(block[end+4:]) != crc32.ChecksumIEEE(block[:end+4]) {
		return nil
	}
	count := uint64(le.Uint32(block[end:]))
	if count*entrySize > uint64(end) {
		return nil
	}
	index, damaged := block[end-int(count*entrySize):end], false
	next := func() []byte {
		from := uint64(le.Uint32(index))
		to := from + uint64(le.Uint32(index[4:]))
		index = index[8:]
		if to > uint64(end) {
			damaged = true
			return nil
		}
		return block[from:to:to]
	}
	text := func() string {
		field := next()
		return unsafe.String(unsafe.SliceData(field), len(field)) // nothing writes to a block
	}
	operations := make([]Operation, count)
	for i := range operations {
		operations[i] = Operation{text(), text(), text(), text(), text(), text(), next(), next(), next()}
	}
	if damaged {
		return nil
	}
	return operations
}
