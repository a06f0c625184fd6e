package git

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agy-review/agy-review/internal/fault"
)

// The modes of a tree's entries.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeSymlink    = "120000"
	ModeSubmodule  = "160000"
	ModeDir        = "040000"
)

// An Object is one object being read. Its content need not be read to the end.
type Object struct {
	ID, Type string // both empty if there is no such object
	Size     int64
	io.Reader
}

// Head returns up to limit bytes of the object.
func (o Object) Head(limit int64) ([]byte, error) {
	data := make([]byte, min(o.Size, limit))
	_, err := io.ReadFull(o, data)
	return data, err
}

// An objectReader is one long-lived "git cat-file --batch". It runs in the
// user's repository so that a partial clone can fetch, into the scratch store.
type objectReader struct {
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
}

func (r *Repo) startReader(ctx context.Context) (err error) {
	// Small windows keep git from mapping all of a large blob as it streams past.
	o := &objectReader{cmd: r.inRepo(context.WithoutCancel(ctx), "-c", "core.packedGitWindowSize=8m", "-c", "core.packedGitLimit=48m", "cat-file", "--batch")}
	o.cmd.Stderr = &o.stderr
	if o.in, err = o.cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := o.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := o.cmd.Start(); err != nil {
		return err
	}
	o.out, r.reader = bufio.NewReaderSize(out, 64<<10), o
	return nil
}

func (r *Repo) stopReader() {
	if r.reader != nil {
		_ = r.reader.cmd.Process.Kill() // it holds nothing, and may have ended already
		_ = r.reader.cmd.Wait()
		r.reader = nil
	}
}

// Objects reads the named objects in order, and hands each to visit, which must
// not call back into r.
func (r *Repo) Objects(ctx context.Context, names []string, visit func(i int, o Object) error) error {
	if len(names) == 0 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.reader == nil {
		if err := r.startReader(ctx); err != nil {
			return err
		}
	}
	reader := r.reader
	defer context.AfterFunc(ctx, func() { _ = reader.cmd.Process.Kill() })()
	// A failed write shows as a failed read.
	go func() { _, _ = io.WriteString(reader.in, strings.Join(names, "\n")+"\n") }()
	for i := range names {
		if err := reader.next(func(o Object) error { return visit(i, o) }); err != nil {
			r.stopReader()
			if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				return failure(reader.cmd, reader.stderr.String(), err)
			}
			return err
		}
	}
	return nil
}

func (o *objectReader) next(visit func(Object) error) error {
	header, err := o.out.ReadString('\n')
	if err != nil {
		return err
	}
	f := strings.Fields(header)
	size, err := strconv.ParseInt(f[len(f)-1], 10, 64)
	if err != nil { // "NAME missing"
		return visit(Object{Reader: strings.NewReader("")})
	}
	body := &io.LimitedReader{R: o.out, N: size}
	if err := visit(Object{f[0], f[1], size, body}); err != nil {
		return err
	}
	_, err = io.CopyN(io.Discard, o.out, body.N+1)
	return err
}

// Prefetch has a partial clone fetch those of some blobs that it lacks in one
// request, where [Repo.Objects] would make one for each.
func (r *Repo) Prefetch(ctx context.Context, blobs []string) error {
	packs, _ := os.ReadDir(filepath.Join(r.objects, "pack")) // with no packs, it is no partial clone
	if len(blobs) < 2 || !slices.ContainsFunc(packs, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".promisor" }) {
		return nil
	}
	files := make([]Entry, len(blobs))
	for i, id := range blobs {
		files[i] = Entry{id, ModeFile, id}
	}
	tree, err := r.WriteTree(files)
	if err == nil {
		// Git gathers all that a diff needs before it starts on it.
		_, err = output(r.inRepo(ctx, "diff-tree", "--shortstat", "--no-ext-diff", "--no-textconv", r.EmptyTree(), tree, "--"), "")
	}
	return err
}

// Read returns up to limit bytes of an object that must exist.
func (r *Repo) Read(ctx context.Context, id string, limit int64) (data []byte, err error) {
	err = r.Objects(ctx, []string{id}, func(_ int, o Object) error {
		if o.ID == "" {
			return Missing(id)
		}
		data, err = o.Head(limit)
		return err
	})
	return data, err
}

// Has reports whether an object can be read.
func (r *Repo) Has(ctx context.Context, id string) bool {
	_, err := r.Read(ctx, id, 0)
	return err == nil
}

// Missing is the error for an object that a tree names and the store lacks.
func Missing(id string) error {
	return fault.New(fault.Git, "object %s is missing from the repository", id).Try("fetch again, or run git fsck")
}

// hashObject returns the id that git gives to content, and its header.
func (r *Repo) hashObject(kind string, content []byte) (id, header string) {
	h := sha1.New()
	if r.format == "sha256" {
		h = sha256.New()
	}
	header = fmt.Sprintf("%s %d\x00", kind, len(content))
	h.Write([]byte(header))
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil)), header
}

// EmptyTree returns the id of the tree with nothing in it.
func (r *Repo) EmptyTree() string {
	id, _ := r.hashObject("tree", nil)
	return id
}

// Write stores a loose object in the scratch repository, and returns its id. It
// runs no git, so it may be called from inside [Repo.Objects].
func (r *Repo) Write(kind string, content []byte) (string, error) {
	id, header := r.hashObject(kind, content)
	path := r.inScratch("objects", id[:2], id[2:])
	if _, err := os.Stat(path); err == nil {
		return id, nil
	}
	var loose bytes.Buffer
	z := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(z)
	z.Reset(&loose)
	_, err := io.Copy(z, io.MultiReader(strings.NewReader(header), bytes.NewReader(content)))
	return id, errors.Join(err, z.Close(), os.MkdirAll(r.inScratch("objects", id[:2]), 0o700), os.WriteFile(path, loose.Bytes(), 0o600))
}

var deflaters = sync.Pool{New: func() any {
	z, _ := zlib.NewWriterLevel(nil, zlib.NoCompression) // the level is valid
	return z
}}
