package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
)

// rewrite copies what is kept of some files into new ones, and only then removes them.
func (c *Compaction) rewrite(ctx context.Context, files []*segmentFile) (written []*segmentFile, err error) {
	for _, batch := range c.batches(files) {
		blocks, err := readPieces(ctx, batch)
		if err == nil && len(blocks) > 0 {
			data := encodeSegment(batch[0].code, blocks)
			f := &segmentFile{size: int64(len(data))}
			if f.path, err = writeSegment(c.dir, data); err == nil {
				written = append(written, f)
			}
		}
		if err != nil { // the copies go, since they may be what has filled the disk
			return nil, errors.Join(err, removeFiles(pathsOf(written)))
		}
	}
	syncFolder(c.dir)
	return written, removeFiles(pathsOf(files))
}

func pathsOf(files []*segmentFile) (paths []string) {
	for _, f := range files {
		paths = append(paths, f.path)
	}
	return paths
}

// batches divides the pieces that are kept among new files: whole chapters of one code, to about the target size.
func (c *Compaction) batches(files []*segmentFile) (batches [][]*piece) {
	var bytes int64
	for _, pieces := range byChapter(files) {
		if pieces = slices.DeleteFunc(pieces, func(p *piece) bool { return p.dropped }); len(pieces) == 0 {
			continue
		}
		if len(batches) == 0 || bytes >= c.targetBytes || batches[len(batches)-1][0].code != pieces[0].code {
			batches, bytes = append(batches, nil), 0
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], pieces...)
		for _, p := range pieces {
			bytes += p.bytes
		}
	}
	return batches
}

// readPieces returns the pieces' records in order, each once.
func readPieces(ctx context.Context, pieces []*piece) (blocks []block, err error) {
	byFile, records := map[*segmentFile][]*piece{}, map[Key][]Record{}
	for _, p := range pieces {
		byFile[p.file] = append(byFile[p.file], p)
	}
	for f, pieces := range byFile {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		// A file that is gone was merged by another compaction, which has its records.
		if err := f.read(pieces, records); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", f.path, err)
		}
	}
	for key, all := range records {
		slices.SortFunc(all, func(a, b Record) int { return cmp.Compare(a.Index, b.Index) })
		best := all[:1]
		for _, r := range all[1:] {
			if last := &best[len(best)-1]; r.Index != last.Index {
				best = append(best, r)
			} else if supersedes(r.Values, last.Values) {
				*last = r
			}
		}
		blocks = append(blocks, block{key, best})
	}
	slices.SortFunc(blocks, func(a, b block) int { return a.key.Compare(b.key) })
	return blocks, nil
}

func (f *segmentFile) read(pieces []*piece, into map[Key][]Record) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	var parser recordParser
	for _, p := range pieces {
		lines := make([]byte, p.bytes)
		if _, err := file.ReadAt(lines, p.offset); err != nil {
			return err
		}
		if crc32.ChecksumIEEE(lines) != p.crc {
			return errAltered
		}
		records := into[p.key]
		err := eachRow(lines, p.key, func(r *row) error {
			record, err := parser.parse(r)
			records = append(records, record)
			return err
		})
		if err != nil {
			return err
		}
		into[p.key] = records
	}
	return nil
}
