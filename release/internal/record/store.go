package record

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/jsonpatch"
)

// The marks of an ApplySet's parent, from KEP-3659.
const (
	IDLabel              = "applyset.kubernetes.io/id"
	ToolingAnnotation    = "applyset.kubernetes.io/tooling"
	KindsAnnotation      = "applyset.kubernetes.io/contains-group-kinds"
	NamespacesAnnotation = "applyset.kubernetes.io/additional-namespaces"
)

const (
	// NameLabel has the release's name on all of its Secrets.
	NameLabel        = "upyet.dev/release"
	formatAnnotation = "upyet.dev/format"
	parentType       = "upyet.dev/release"
	revisionType     = "upyet.dev/revision"
	dataKey          = "data"

	// pendingBytes is what an object adds to the compressed index, at most, once it has a UID and digests.
	pendingBytes = 56
)

// Secrets returns the collection of a namespace's Secrets, or of all.
func Secrets(namespace string) kube.Collection {
	return kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("secrets"), Kind: "Secret", Namespace: namespace}
}

// Store reads and writes one release's record. It is not safe for concurrent use. Each call can be repeated after a failure.
type Store struct {
	conn    *kube.Conn
	name    Name
	secrets kube.Collection
	// parent is the version of the index that was last read or written, and saved is its content. Both are empty if there is none.
	parent version
	saved  []byte
	// sent are the contents of writes whose responses were lost.
	sent  [][]byte
	parts map[string]version
}

type version struct {
	uid             types.UID
	resourceVersion string
}

func versionOf(obj *unstructured.Unstructured) version {
	return version{obj.GetUID(), obj.GetResourceVersion()}
}

// NewStore sends no request.
func NewStore(conn *kube.Conn, name Name) *Store {
	return &Store{conn: conn, name: name, secrets: Secrets(name.Namespace), parts: map[string]version{}}
}

// Exists reports whether the last Load or Save has left an index.
func (s *Store) Exists() bool { return s.parent.uid != "" }

// Load returns the index, which is empty only if the server says that there is none.
func (s *Store) Load(ctx context.Context) (Index, error) {
	var parent *unstructured.Unstructured
	var listed []*unstructured.Unstructured
	var group errgroup.Group
	group.Go(func() (err error) {
		parent, err = s.conn.Find(ctx, s.secrets, s.name.Parent())
		return err
	})
	group.Go(func() (err error) {
		metadata := s.secrets
		metadata.MetadataOnly = true
		listed, _, err = s.conn.List(ctx, metadata, kube.Filter{Labels: NameLabel + "=" + s.name.Name, Fields: "type=" + revisionType})
		return err
	})
	if err := group.Wait(); err != nil {
		return Index{}, err
	}
	clear(s.parts)
	for _, part := range listed {
		if err := checkFormat(part); err != nil {
			return Index{}, err
		}
		if strings.HasPrefix(part.GetName(), "upyet.revision."+s.name.Name+".") {
			s.parts[part.GetName()] = versionOf(part)
		}
	}
	if parent == nil {
		s.parent, s.saved = version{}, nil
		return parseIndex(Index{}.marshal())
	}
	x, err := Read(parent)
	if err == nil {
		s.parent, s.saved = versionOf(parent), x.marshal()
	}
	return x, err
}

// Read returns the index that a parent holds.
func Read(parent *unstructured.Unstructured) (Index, error) {
	compressed, err := dataOf(parent)
	if err != nil {
		return Index{}, err
	}
	raw, err := decompress(compressed)
	if err != nil {
		return Index{}, fmt.Errorf("%w: the Secret %s has been changed", ErrDamaged, parent.GetName())
	}
	return parseIndex(raw)
}

func checkFormat(secret *unstructured.Unstructured) error {
	if version, _ := strconv.Atoi(secret.GetAnnotations()[formatAnnotation]); version > format {
		return newerError(version)
	}
	return nil
}

func dataOf(secret *unstructured.Unstructured) ([]byte, error) {
	if err := checkFormat(secret); err != nil {
		return nil, err
	}
	text, _, _ := unstructured.NestedString(secret.Object, "data", dataKey)
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(data) == 0 {
		return nil, fmt.Errorf("%w: the Secret %s has no data of upyet's", ErrDamaged, secret.GetName())
	}
	return data, nil
}

// CheckSize fails if the index would not fit its Secret once all of its objects have been written.
func CheckSize(x Index) error {
	const certainlyFits = 2000
	if len(x.Objects) < certainlyFits && len(x.Revisions) < certainlyFits/10 {
		return nil
	}
	size := len(compress(x.marshal()))
	for _, o := range x.Objects {
		if o.Stored == "" && !o.Left {
			size += pendingBytes
		}
	}
	if size > partBytes {
		return fmt.Errorf("%w: the list of its %d old and new objects would exceed 1 MB; split it, or rename fewer at once", ErrTooLarge, len(x.Objects))
	}
	return nil
}

// Save stores the index, unless it is unchanged. It fails with ErrChanged if the stored one is not the one that this Store knows.
func (s *Store) Save(ctx context.Context, x Index) error {
	raw := x.marshal()
	if bytes.Equal(raw, s.saved) && len(s.sent) == 0 {
		return nil
	}
	secret := s.newParent(x, raw)
	written, err := s.write(ctx, secret)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		if err := s.catchUp(ctx); err != nil {
			return err
		}
		written, err = s.write(ctx, secret)
	}
	switch {
	case kube.ObjectNotFound(err, secret.GetName()):
		return ErrChanged
	case err != nil:
		s.sent = append(s.sent, raw)
		return err
	}
	s.parent, s.saved, s.sent = versionOf(written.Object), raw, nil
	return nil
}

func (s *Store) write(ctx context.Context, secret *unstructured.Unstructured) (kube.WriteResult, error) {
	if !s.Exists() {
		return s.conn.Create(ctx, s.secrets, secret, kube.WriteOptions{})
	}
	patch := jsonpatch.Set(jsonpatch.AtVersion(s.parent.resourceVersion), "/data", secret.Object["data"])
	for _, key := range []string{formatAnnotation, KindsAnnotation, NamespacesAnnotation} {
		patch = jsonpatch.Set(patch, "/metadata/annotations/"+jsonpatch.Escape(key), secret.GetAnnotations()[key])
	}
	return s.conn.Update(ctx, s.secrets, secret.GetName(), patch.Bytes(), kube.WriteOptions{})
}

// catchUp accepts a newer version of the parent if its index is one of this Store's: a response was lost, or only its metadata has changed.
func (s *Store) catchUp(ctx context.Context) error {
	parent, err := s.conn.Find(ctx, s.secrets, s.name.Parent())
	if err != nil {
		return err
	}
	if parent == nil {
		return ErrChanged
	}
	x, err := Read(parent)
	for _, known := range append([][]byte{s.saved}, s.sent...) {
		if err == nil && bytes.Equal(known, x.marshal()) {
			s.parent = versionOf(parent)
			return nil
		}
	}
	return ErrChanged
}

// Remove deletes the whole record. The index goes last, so that a run that is killed leaves a release to delete again.
func (s *Store) Remove(ctx context.Context) error {
	if s.Exists() || len(s.sent) > 0 {
		if err := s.Save(ctx, Index{Settings: Settings{Deleting: true}}); err != nil {
			return err
		}
	}
	if err := s.Collect(ctx, Index{}); err != nil || !s.Exists() {
		return err
	}
	if err := s.delete(ctx, s.name.Parent(), &metav1.Preconditions{UID: &s.parent.uid}); err != nil {
		return err
	}
	s.parent, s.saved = version{}, nil
	return nil
}

func (s *Store) delete(ctx context.Context, name string, only *metav1.Preconditions) error {
	err := s.conn.Delete(ctx, s.secrets, name, metav1.DeleteOptions{Preconditions: only})
	if kube.ObjectNotFound(err, name) {
		return nil
	}
	return err
}

func (s *Store) newSecret(name, secretType string, data []byte) *unstructured.Unstructured {
	secret := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Secret", "type": secretType, "data": map[string]any{dataKey: base64.StdEncoding.EncodeToString(data)},
	}}
	secret.SetName(name)
	secret.SetLabels(map[string]string{NameLabel: s.name.Name})
	secret.SetAnnotations(map[string]string{formatAnnotation: strconv.Itoa(format)})
	return secret
}

func (s *Store) newParent(x Index, raw []byte) *unstructured.Unstructured {
	kinds, namespaces := sets.New[string](), sets.New[string]()
	for ref := range x.Objects {
		kinds.Insert(ref.Kind.String())
		namespaces.Insert(ref.Namespace)
	}
	secret := s.newSecret(s.name.Parent(), parentType, compress(raw))
	secret.SetLabels(map[string]string{NameLabel: s.name.Name, IDLabel: s.name.ID()})
	secret.SetAnnotations(map[string]string{
		formatAnnotation: strconv.Itoa(format), ToolingAnnotation: "upyet/v1",
		KindsAnnotation:      strings.Join(sets.List(kinds), ","),
		NamespacesAnnotation: strings.Join(sets.List(namespaces.Delete("", s.name.Namespace)), ","),
	})
	return secret
}
