package record

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/jsonpatch"
)

const (
	// maxBytes and maxObjects bound one revision's manifests, as JSON.
	maxBytes   = 128 << 20
	maxObjects = 10_000

	// partBytes leaves room below the 1 MiB that a Secret may hold.
	partBytes = 1_000_000
	// partsAtOnce bounds the memory that a large revision takes on its way.
	partsAtOnce = 4
)

// Content is a set of objects as it is stored: a line of JSON for each, in sorted order.
type Content struct {
	text []byte
	// Digest names the set. Each has the hash of one object, in the order in which they were given.
	Digest string
	Each   [][sha256.Size]byte
}

// NewContent fails if the objects exceed the limits.
func NewContent(objects []*unstructured.Unstructured) (Content, error) {
	if len(objects) > maxObjects {
		return Content{}, fmt.Errorf("%w: it has %d objects, and the limit is %d; split it", ErrTooLarge, len(objects), maxObjects)
	}
	c, lines, size := Content{Each: make([][sha256.Size]byte, len(objects))}, make([][]byte, len(objects)), 0
	for i, obj := range objects {
		line, err := json.Marshal(obj.Object)
		if err != nil {
			return Content{}, err
		}
		lines[i], c.Each[i], size = append(line, '\n'), sha256.Sum256(line), size+len(line)+1
		if size > maxBytes {
			return Content{}, fmt.Errorf("%w: its objects are more than %d MiB of JSON; split it", ErrTooLarge, maxBytes>>20)
		}
	}
	slices.SortFunc(lines, bytes.Compare)
	c.text = bytes.Join(slices.CompactFunc(lines, bytes.Equal), nil)
	c.Digest = digestOf(c.text)
	return c, nil
}

func digestOf(text []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(text)) }

// Blob is a Content that has been stored, compressed and in parts. Revisions with the same manifests share one.
type Blob struct {
	Digest string `json:"digest"`
	// Versions has the resource version of each part, by which a list of metadata shows that it is intact.
	Versions []string `json:"versions"`
}

func (s *Store) partName(digest string, part int) string {
	return fmt.Sprintf("upyet.revision.%s.%s.%d", s.name.Name, digest, part)
}

// Put stores the content, unless the index has it already.
func (s *Store) Put(ctx context.Context, x Index, c Content) (Blob, error) {
	if r := x.Last(func(r Revision) bool { return r.Manifests.Digest == c.Digest }); r != nil && s.isUntouched(r.Manifests) {
		return r.Manifests, nil
	}
	parts := slices.Collect(slices.Chunk(compress(c.text), partBytes))
	blob, written := Blob{Digest: c.Digest, Versions: make([]string, len(parts))}, make([]*unstructured.Unstructured, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(partsAtOnce)
	for i, part := range parts {
		group.Go(func() (err error) {
			written[i], err = s.putPart(ctx, s.newSecret(s.partName(c.Digest, i), revisionType, part))
			return err
		})
	}
	err := group.Wait()
	for i, secret := range written {
		if secret != nil {
			blob.Versions[i], s.parts[secret.GetName()] = secret.GetResourceVersion(), versionOf(secret)
		}
	}
	return blob, err
}

// putPart replaces one that a killed run has left.
func (s *Store) putPart(ctx context.Context, secret *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	written, err := s.conn.Create(ctx, s.secrets, secret, kube.WriteOptions{})
	if apierrors.IsAlreadyExists(err) {
		written, err = s.conn.Update(ctx, s.secrets, secret.GetName(), jsonpatch.Set(nil, "/data", secret.Object["data"]).Bytes(), kube.WriteOptions{})
	}
	return written.Object, err
}

// isUntouched reports whether all parts of the blob are as they were written.
func (s *Store) isUntouched(b Blob) bool {
	for i, version := range b.Versions {
		if s.parts[s.partName(b.Digest, i)].resourceVersion != version {
			return false
		}
	}
	return true
}

// Verify fails if a blob is damaged. It reads only one whose parts have changed, as they have after a restore from a backup.
func (s *Store) Verify(ctx context.Context, b Blob) error {
	if s.isUntouched(b) {
		return nil
	}
	_, err := s.read(ctx, b)
	return err
}

// Get returns the objects of a blob.
func (s *Store) Get(ctx context.Context, b Blob) (objects []*unstructured.Unstructured, err error) {
	text, err := s.read(ctx, b)
	for line := range bytes.Lines(text) {
		obj := &unstructured.Unstructured{}
		if obj.UnmarshalJSON(line) != nil {
			return nil, fmt.Errorf("%w: a stored object cannot be read", ErrDamaged)
		}
		objects = append(objects, obj)
	}
	return objects, err
}

func (s *Store) read(ctx context.Context, b Blob) ([]byte, error) {
	parts := make([][]byte, len(b.Versions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(partsAtOnce)
	for i := range parts {
		group.Go(func() error {
			secret, err := s.conn.Find(ctx, s.secrets, s.partName(b.Digest, i))
			switch {
			case err != nil:
				return err
			case secret == nil:
				return fmt.Errorf("%w: the Secret %s is missing", ErrDamaged, s.partName(b.Digest, i))
			}
			parts[i], err = dataOf(secret)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	text, err := decompress(bytes.Join(parts, nil))
	if err != nil || digestOf(text) != b.Digest {
		return nil, fmt.Errorf("%w: the Secret %s, or a part after it, has been changed", ErrDamaged, s.partName(b.Digest, 0))
	}
	return text, nil
}

// Collect deletes the parts that the index does not name. The index must be the stored one.
func (s *Store) Collect(ctx context.Context, x Index) error {
	named := map[string]bool{}
	for _, r := range x.Revisions {
		for _, b := range []Blob{r.Manifests, r.TakenIn} {
			for i := range b.Versions {
				named[s.partName(b.Digest, i)] = true
			}
		}
	}
	var group errgroup.Group
	group.SetLimit(4 * partsAtOnce)
	for name, part := range s.parts {
		if !named[name] {
			group.Go(func() error { return s.delete(ctx, name, &metav1.Preconditions{UID: &part.uid}) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for name := range s.parts {
		if !named[name] {
			delete(s.parts, name)
		}
	}
	return nil
}
