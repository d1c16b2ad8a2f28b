package pipeline

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"
)

// Cache holds records by key and index. Its files are immutable and appear
// atomically, so any number of processes may share a folder without a lock.
// It is safe for concurrent use.
type Cache struct {
	dir, code string

	mu      sync.Mutex
	entries map[Key]*Entry
	unsaved []block
}

// Entry is the records of one key.
type Entry struct {
	Key Key
	// OtherCode is set if the cache has records of this key that other code computed.
	OtherCode bool

	cache   *Cache
	wanted  int
	mu      sync.RWMutex
	records [][]float64
}

// NewCache returns an empty cache for results of the code with the given hash.
// With no folder, it lives in memory only.
func NewCache(dir, code string) *Cache {
	return &Cache{dir: dir, code: code, entries: map[Key]*Entry{}}
}

// Entry returns a key's entry, of which Load will read the indices below count.
func (c *Cache) Entry(key Key, count int) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key] == nil {
		c.entries[key] = &Entry{Key: key, cache: c}
	}
	e := c.entries[key]
	e.wanted = max(e.wanted, count)
	return e
}

// Get returns a record's values, or nil.
func (e *Entry) Get(index int) []float64 {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if index < len(e.records) {
		return e.records[index]
	}
	return nil
}

// Put stores records, and keeps them. They reach the disk at the next Flush.
func (e *Entry) Put(records ...Record) {
	e.merge(records)
	if c := e.cache; c.dir != "" && len(records) > 0 {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.unsaved = append(c.unsaved, block{e.Key, records})
	}
}

func (e *Entry) merge(records []Record) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, r := range records {
		if missing := r.Index + 1 - len(e.records); missing > 0 {
			e.records = append(e.records, make([][]float64, missing)...)
		}
		if len(r.Values) > len(e.records[r.Index]) {
			e.records[r.Index] = r.Values
		}
	}
}

// Flush writes all that was put since the last one as a single file.
func (c *Cache) Flush() error {
	c.mu.Lock()
	blocks := c.unsaved
	c.unsaved = nil
	c.mu.Unlock()
	if len(blocks) == 0 {
		return nil
	}
	if _, err := writeSegment(c.dir, c.code, blocks); err != nil {
		return fmt.Errorf("saving to the cache: %w", err)
	}
	return nil
}

func writeSegment(dir, code string, blocks []block) (name string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	name, data := encodeSegment(code, blocks)
	return name, renameio.WriteFile(filepath.Join(dir, name), data, 0o666, renameio.WithTempDir(dir))
}

// Damage is a cache file that cannot be used.
type Damage struct {
	Path  string
	Cause error
}

// Load reads what the entries want. It passes over damaged files, and returns them.
func (c *Cache) Load() ([]Damage, error) {
	for c.dir != "" {
		damage, err := c.loadListed()
		// A file vanishes only when compaction has written its records to another.
		if !errors.Is(err, errVanished) {
			return damage, err
		}
	}
	return nil, nil
}

var errVanished = errors.New("a cache file vanished")

func (c *Cache) loadListed() (damage []Damage, err error) {
	paths, err := listSegments(c.dir)
	if err != nil {
		return nil, err
	}
	files := make([]segmentFile, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		group.Go(func() error { return files[i].read(path, c.wants) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// In the order of their names, so that the same files always give the same records.
	for i, f := range files {
		if f.damage != nil {
			damage = append(damage, Damage{paths[i], f.damage})
		}
		for _, b := range f.blocks {
			c.entries[b.key].merge(b.records)
		}
		for _, key := range f.keys {
			if e := c.entries[key]; e != nil && f.code != c.code {
				e.OtherCode = true
			}
		}
	}
	return damage, nil
}

func (c *Cache) wants(code string, key Key) int {
	if e := c.entries[key]; e != nil && code == c.code {
		return e.wanted
	}
	return 0
}

func listSegments(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, segmentSuffix) && !strings.HasPrefix(name, ".") && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}

type segmentFile struct {
	header
	blocks []block
	damage error
}

// read reads the header, and the body if any of it is wanted. Damage is no error.
func (f *segmentFile) read(path string, wants func(code string, key Key) int) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return errVanished
	} else if err != nil {
		return err
	}
	defer file.Close()
	return f.decode(file, wants)
}

func (f *segmentFile) decode(from io.Reader, wants func(code string, key Key) int) (err error) {
	reader := bufio.NewReader(from)
	var lines [2]string
	for i := range lines {
		if lines[i], err = reader.ReadString('\n'); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	f.header, f.damage = decodeHeader(lines[0], lines[1])
	wanted := func(key Key) int { return wants(f.code, key) }
	if f.damage != nil || !slices.ContainsFunc(f.keys, func(key Key) bool { return wanted(key) > 0 }) {
		return nil
	}
	body, err := io.ReadAll(reader)
	if err == nil {
		f.blocks, f.damage = decodeBody(f.header, body, wanted)
	}
	return err
}
