package pipeline

import (
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Policy returns the index below which a key's records, as computed by some code, are kept.
type Policy func(code string, key Key) int

// KeepAll is the policy that drops nothing.
func KeepAll(string, Key) int { return math.MaxInt }

const (
	targetBytes = 4 << 20
	// A chapter is a run of a key's indices. Compaction keeps each in one file, and never needs more than that in memory.
	chapterLength = 1024
)

type chapter struct {
	code   string
	key    Key
	number int
}

func (c chapter) compare(other chapter) int {
	return cmp.Or(strings.Compare(c.code, other.code), c.key.Compare(other.key), cmp.Compare(c.number, other.number))
}

// A piece is consecutive lines of one file, all of one chapter, and all kept or all dropped.
type piece struct {
	chapter
	file          *segmentFile
	offset, bytes int64
	crc           uint32 // so that damage after the survey is not sealed into a new file
	indices       [chapterLength / 64]uint64
	dropped       bool
}

type segmentFile struct {
	path   string
	size   int64
	pieces []*piece
}

// Compaction is a survey of a cache's folder, from which it can be rewritten as
// few files with each record once. It is safe beside any number of runs and other compactions.
type Compaction struct {
	// Unusable lists the files that stay, unless they are Removable.
	Unusable []Unusable

	dir         string
	policy      Policy
	targetBytes int64
	mu          sync.Mutex
	files       []*segmentFile
}

// Removable reports whether compaction removes the file: it is damaged, and named as the cache names its own.
func (u Unusable) Removable() bool {
	return errors.Is(u.Cause, ErrDamaged) && ownName.MatchString(filepath.Base(u.Path))
}

// Survey checks every file of a folder, and changes nothing.
func Survey(ctx context.Context, dir string, policy Policy) (c *Compaction, err error) {
	c = &Compaction{dir: dir, policy: policy, targetBytes: targetBytes}
	c.Unusable, err = visitFolder(ctx, dir, c.survey)
	return c, err
}

func (c *Compaction) survey(path string, size int64, s *segmentReader) error {
	body, err := s.body(size)
	if err != nil {
		return err
	}
	file := &segmentFile{path: path, size: size}
	p, kept := new(piece), 0
	err = eachRow(body, Key{}, func(r *row) error {
		if r.key != p.key {
			kept = c.policy(s.code, r.key)
		}
		at, offset, dropped := chapter{s.code, r.key, r.index / chapterLength}, s.bodyStart+int64(r.start), r.index >= kept
		if at != p.chapter || dropped != p.dropped || offset != p.offset+p.bytes {
			p = &piece{chapter: at, file: file, offset: offset, dropped: dropped}
			file.pieces = append(file.pieces, p)
		}
		p.bytes += int64(r.end - r.start)
		p.indices[r.index%chapterLength/64] |= 1 << (r.index % 64)
		return nil
	})
	if err != nil {
		return err
	}
	for _, p := range file.pieces {
		p.crc = crc32.ChecksumIEEE(body[p.offset-s.bodyStart:][:p.bytes])
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files = append(c.files, file)
	return nil
}

// Holding counts the distinct records of one key, as computed by one code.
type Holding struct {
	Code          string
	Key           Key
	Kept, Dropped int
}

// Holdings returns what the folder has, and what the policy makes of it.
func (c *Compaction) Holdings() (holdings []Holding) {
	for _, pieces := range byChapter(c.files) {
		first := pieces[0]
		if n := len(holdings); n == 0 || holdings[n-1].Code != first.code || holdings[n-1].Key != first.key {
			holdings = append(holdings, Holding{Code: first.code, Key: first.key})
		}
		h := &holdings[len(holdings)-1]
		h.Kept, h.Dropped = h.Kept+distinct(pieces, false), h.Dropped+distinct(pieces, true)
	}
	return holdings
}

func distinct(pieces []*piece, dropped bool) (count int) {
	for word := range chapterLength / 64 {
		var union uint64
		for _, p := range pieces {
			if p.dropped == dropped {
				union |= p.indices[word]
			}
		}
		count += bits.OnesCount64(union)
	}
	return count
}

// byChapter returns the pieces of each chapter, in order.
func byChapter(files []*segmentFile) (chapters [][]*piece) {
	var all []*piece
	for _, f := range files {
		all = append(all, f.pieces...)
	}
	slices.SortFunc(all, func(a, b *piece) int { return a.compare(b.chapter) })
	for start, end := 0, 1; start < len(all); end++ {
		if end == len(all) || all[end].chapter != all[start].chapter {
			chapters, start = append(chapters, all[start:end]), end
		}
	}
	return chapters
}

// Files returns the number of sound files.
func (c *Compaction) Files() int { return len(c.files) }

// untidy returns the files that hold something to drop, share a chapter, or could be merged with another.
func (c *Compaction) untidy() []*segmentFile {
	chosen, small := map[*segmentFile]bool{}, map[string][]*segmentFile{}
	for _, pieces := range byChapter(c.files) {
		for _, p := range pieces {
			chosen[p.file] = chosen[p.file] || p.dropped || len(pieces) > 1
		}
	}
	for _, f := range c.files {
		if len(f.pieces) == 0 {
			chosen[f] = true
		} else if code := f.pieces[0].code; f.size < c.targetBytes/2 || chosen[f] {
			small[code] = append(small[code], f)
		}
	}
	for _, files := range small {
		for _, f := range files {
			chosen[f] = chosen[f] || len(files) > 1
		}
	}
	return slices.DeleteFunc(slices.Clone(c.files), func(f *segmentFile) bool { return !chosen[f] })
}

// Apply removes the damaged files and rewrites the untidy ones. It returns the
// number of sound files that are left. However it ends, no record that the policy keeps is lost.
func (c *Compaction) Apply(ctx context.Context) (files int, err error) {
	var useless []string
	for _, u := range c.Unusable {
		if u.Removable() {
			useless = append(useless, u.Path)
		}
	}
	untidy := c.untidy()
	files = len(c.files) - len(untidy)
	untidy = slices.DeleteFunc(untidy, func(f *segmentFile) bool {
		if slices.ContainsFunc(f.pieces, func(p *piece) bool { return !p.dropped }) {
			return false
		}
		useless = append(useless, f.path)
		return true
	})
	if err := removeFiles(useless); err != nil { // first, since the disk may be full
		return 0, err
	}
	written, err := c.rewrite(ctx, untidy)
	return files + len(written), err
}
