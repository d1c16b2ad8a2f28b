package pipeline

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"linspec/internal/number"
)

// A segment is one cache file. It is CSV:
//
//	linspec-cache,VERSION,CRC-32 of VERSION and line 2,SHA-256 of all after line 2
//	CODE,KEY,KEY,…
//	key,KEY
//	INDEX,VALUE,VALUE,…
//
// The first two lines say whether the rest is wanted, and can be trusted
// without it. The file's name is a hash of its content, so two files of one
// name are the same file, and caches merge by copying.
const (
	magic         = "linspec-cache"
	formatVersion = "1"
	segmentSuffix = ".csv"
)

// Key identifies a sequence of records.
type Key [16]byte

// KeyOf returns the key of a description of all that the records depend on, besides the code.
func KeyOf(description string) Key {
	sum := sha256.Sum256([]byte(description))
	return Key(sum[:len(Key{})])
}

func (k Key) String() string { return hex.EncodeToString(k[:]) }

func parseKey(text string) (k Key, err error) {
	decoded, err := hex.DecodeString(text)
	if err != nil || len(decoded) != len(k) {
		return k, errMalformed
	}
	return Key(decoded), nil
}

// Record is one result. Of two with one key and index, the longer extends the shorter.
type Record struct {
	Index  int
	Values []float64
}

type block struct {
	key     Key
	records []Record
}

var (
	errCut       = errors.New("it is empty or cut short")
	errAltered   = errors.New("its checksum does not match: it is cut short or altered")
	errMalformed = errors.New("it is not a cache file")
	// errVersion marks a sound file from a later release, which must be left alone.
	errVersion = errors.New("its format is from a later version")
)

func encodeSegment(code string, blocks []block) (name string, data []byte) {
	index := []byte(code)
	var body []byte
	for _, b := range blocks {
		index = append(append(index, ','), b.key.String()...)
		body = append(body, "key,"+b.key.String()+"\n"...)
		for _, r := range b.records {
			body = strconv.AppendInt(body, int64(r.Index), 10)
			for _, v := range r.Values {
				body = number.Append(append(body, ','), v)
			}
			body = append(body, '\n')
		}
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(body))
	head := fmt.Appendf(nil, "%s,%s,%s,%s\n%s\n", magic, formatVersion, headChecksum(formatVersion, string(index)), sum, index)
	return KeyOf(string(head)).String() + segmentSuffix, append(head, body...)
}

// headChecksum covers the version too, so that an altered one is not taken for a later one.
func headChecksum(version, index string) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(version+","+index)))
}

type header struct {
	code, checksum string
	keys           []Key
}

// decodeHeader takes the first two lines, with their line ends.
func decodeHeader(first, second string) (h header, err error) {
	index, whole := strings.CutSuffix(second, "\n")
	fields := strings.Split(strings.TrimSuffix(first, "\n"), ",")
	switch {
	case !whole:
		return h, errCut
	case len(fields) != 4 || fields[0] != magic:
		return h, errMalformed
	case fields[2] != headChecksum(fields[1], index):
		return h, errAltered
	case fields[1] != formatVersion:
		return h, errVersion
	}
	names := strings.Split(index, ",")
	h = header{code: names[0], checksum: fields[3], keys: make([]Key, len(names)-1)}
	for i := range h.keys {
		if h.keys[i], err = parseKey(names[i+1]); err != nil {
			return h, err
		}
	}
	return h, nil
}

// decodeBody returns the records that are wanted, or none at all if the body is damaged.
func decodeBody(h header, body []byte, wanted func(Key) int) (blocks []block, err error) {
	if fmt.Sprintf("%x", sha256.Sum256(body)) != h.checksum {
		return nil, errAltered
	}
	var values []float64 // shared by neighbouring records, to save an allocation for each
	count := 0
	for line := range bytes.Lines(body) {
		first, rest, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(","))
		if string(first) == "key" {
			key, err := parseKey(string(rest))
			if err != nil {
				return nil, err
			}
			if count = wanted(key); count > 0 {
				blocks = append(blocks, block{key: key})
			}
			continue
		}
		index, err := strconv.Atoi(string(first))
		if err != nil || index < 0 {
			return nil, errMalformed
		}
		if index >= count {
			continue
		}
		width := bytes.Count(rest, []byte(",")) + 1
		if cap(values) < width {
			values = make([]float64, 0, max(width, 1024))
		}
		for cell := range bytes.SplitSeq(rest, []byte(",")) {
			v, err := number.Parse(string(cell))
			if err != nil {
				return nil, errMalformed
			}
			values = append(values, v)
		}
		last := &blocks[len(blocks)-1]
		last.records, values = append(last.records, Record{index, values[:width:width]}), values[width:]
	}
	return blocks, nil
}
