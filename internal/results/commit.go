package results

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// File is one output. A nil Write means that the file must not exist.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// Bytes returns a file with the given content.
func Bytes(path string, data []byte) File {
	return File{path, func(w io.Writer) error { _, err := w.Write(data); return err }}
}

// Digest returns the SHA-256 of a file, or "" if it cannot be read.
func Digest(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	h := sha256.New()
	if _, err := io.Copy(h, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// Commit replaces a set of files, and returns their digests. All are written in
// full before any is replaced, so a full disk leaves the old set whole. A file
// whose content is unchanged is not touched.
func Commit(files ...File) (digests []string, err error) {
	var changed []*renameio.PendingFile
	for _, f := range files {
		digest := ""
		if f.Write != nil {
			var pending *renameio.PendingFile
			if pending, digest, err = stage(f); pending != nil {
				defer pending.Cleanup() //nolint:errcheck // a leftover is cleared by gc
			}
			if err == nil && digest != Digest(f.Path) {
				changed, err = append(changed, pending), pending.Sync()
			}
			if err != nil {
				return nil, fmt.Errorf("writing %s: %w; the previous results and figures are unchanged", f.Path, cause(err))
			}
		}
		digests = append(digests, digest)
	}
	for _, pending := range changed {
		if err := pending.CloseAtomicallyReplace(); err != nil {
			return nil, err
		}
	}
	for _, f := range files {
		if f.Write == nil {
			err = errors.Join(err, unlessAbsent(os.Remove(f.Path)))
		}
	}
	return digests, err
}

func stage(f File) (pending *renameio.PendingFile, digest string, err error) {
	dir := filepath.Dir(f.Path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, "", err
	}
	if pending, err = renameio.NewPendingFile(f.Path, renameio.WithTempDir(dir), renameio.WithPermissions(0o666)); err != nil {
		return nil, "", err
	}
	h := sha256.New()
	err = f.Write(io.MultiWriter(pending, h))
	return pending, fmt.Sprintf("%x", h.Sum(nil)), err
}

// cause drops the name of a temporary file from an error.
func cause(err error) error {
	if path := (*os.PathError)(nil); errors.As(err, &path) {
		return path.Err
	}
	return err
}
