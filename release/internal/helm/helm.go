// Package helm reads the records that Helm 3 and 4 keep in Secrets. It never changes them, and never quotes their content.
package helm

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release/internal/record"
)

// maxBytes bounds a record once it is uncompressed. Compressed, it has at most 1 MiB.
const maxBytes = 128 << 20

// ErrUnreadable means that a record is not in Helm's format.
var ErrUnreadable = errors.New("it is not a record of Helm 3 or 4")

// Revision is one of a Helm release.
type Revision struct {
	Number int
	Time   time.Time
	// Status is Helm's, such as deployed or pending-upgrade.
	Status string
	secret string
}

// IsDeployed reports whether Helm counts the revision as the live one.
func (r Revision) IsDeployed() bool { return r.Status == "deployed" }

// List returns a release's revisions, oldest first. One that was uninstalled has none.
func List(ctx context.Context, conn *kube.Conn, name record.Name) (revisions []Revision, err error) {
	col := record.Secrets(name.Namespace)
	col.MetadataOnly = true
	secrets, _, err := conn.List(ctx, col, kube.Filter{Labels: "owner=helm,name=" + name.Name})
	for _, secret := range secrets {
		number, _ := strconv.Atoi(secret.GetLabels()["version"])
		if secret.GetName() == fmt.Sprintf("sh.helm.release.v1.%s.v%d", name.Name, number) {
			revisions = append(revisions, Revision{Number: number, Time: secret.GetCreationTimestamp().UTC(), Status: secret.GetLabels()["status"], secret: secret.GetName()})
		}
	}
	slices.SortFunc(revisions, func(a, b Revision) int { return a.Number - b.Number })
	if len(revisions) > 0 && revisions[len(revisions)-1].Status == "uninstalled" {
		return nil, nil
	}
	return revisions, err
}

// Objects returns the revision's manifests, hooks included, and reports whether its user gave any values.
func (r Revision) Objects(ctx context.Context, conn *kube.Conn, namespace string) (objects []manifest.Object, hasValues bool, err error) {
	secret, err := conn.Get(ctx, record.Secrets(namespace), r.secret)
	if err != nil {
		return nil, false, err
	}
	files, hasValues, err := decode(secret)
	var set manifest.Set
	if err == nil {
		// Helm has accepted these, and an object may even be there twice.
		set, err = manifest.Load(ctx, manifest.Input{Rendered: files, Saved: true})
	}
	if err != nil && !errors.Is(err, manifest.ErrEmpty) && ctx.Err() == nil {
		return nil, false, fmt.Errorf("the Secret %s: %w", r.secret, ErrUnreadable)
	}
	return set.Objects, hasValues, ctx.Err()
}

func decode(secret *unstructured.Unstructured) (files []manifest.File, hasValues bool, err error) {
	text, _, _ := unstructured.NestedString(secret.Object, "data", "release")
	// Helm encodes what it stores, and so does the Secret.
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, strings.NewReader(text))))
	if err != nil {
		return nil, false, err
	}
	type document struct {
		Manifest string `json:"manifest"`
	}
	var stored struct {
		document
		Hooks  []document                 `json:"hooks"`
		Config map[string]json.RawMessage `json:"config"`
	}
	if err := json.NewDecoder(io.LimitReader(unzipped, maxBytes)).Decode(&stored); err != nil {
		return nil, false, err
	}
	for _, d := range append(stored.Hooks, stored.document) {
		files = append(files, manifest.File{Name: secret.GetName(), Data: []byte(d.Manifest + "\n")})
	}
	return files, len(stored.Config) > 0, nil
}
