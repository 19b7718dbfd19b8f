// Package manifest reads Kubernetes objects from files, directories, stdin,
// URLs and kustomizations, and the rules that judge them.
//
// It reads all of the input or none of it. It never talks to a cluster, and
// its errors never quote a value, which could be a Secret's.
//
// [Load] reads objects, and [LoadRules] reads rules.
package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Input says what to read.
type Input struct {
	// Paths are files, directories, http or https URLs, and "-" for Stdin.
	Paths []string
	// Recursive also reads the directories inside a directory.
	Recursive bool
	// Kustomize is a directory or URL to build with kustomize.
	Kustomize string
	Stdin     io.Reader
	// Namespace is where objects that name none will go. It only serves to
	// find duplicates: it is not filled in, as only a cluster knows which
	// kinds have a namespace.
	Namespace string
	// Saved says that the objects come from a cluster, and will not be sent to
	// one. All are kept: hooks, repeats, and those with odd or no metadata.
	Saved bool
	// Client fetches URLs. If it is nil, the default client does.
	Client *http.Client
}

// Source is where an object begins. Line is 0 if it is not known.
type Source struct {
	File string
	Line int
}

func (s Source) String() string {
	if s.Line == 0 {
		return s.File
	}
	return s.File + ":" + strconv.Itoa(s.Line)
}

// Object is one object of the input.
type Object struct {
	*unstructured.Unstructured
	Source Source
}

// String gives the kind and the name, as in "Deployment shop/web".
func (o Object) String() string {
	name := cmp.Or(o.GetName(), o.GetGenerateName())
	if namespace := o.GetNamespace(); namespace != "" {
		name = namespace + "/" + name
	}
	return o.GetKind() + " " + name
}

// Set is what was read.
type Set struct {
	// Objects are in input order, with lists flattened and exact repeats dropped.
	Objects []Object
	// Warnings name what was left out.
	Warnings []string
}

// Error is a problem at a place in the input.
type Error struct {
	Source Source
	Err    error
}

func (e *Error) Error() string {
	if e.Source.File == "" {
		return e.Err.Error()
	}
	return e.Source.String() + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

func errorAt(at Source, format string, args ...any) error {
	return &Error{Source: at, Err: fmt.Errorf(format, args...)}
}

// ErrEmpty means that the input holds no object.
var ErrEmpty = errors.New("the input holds no object")

// Load reads the input. YAML is read as kubectl reads it, so yes and off are
// booleans and 0644 is octal; keys are kept as they are written. Helm's test,
// delete and rollback hooks are left out, with a warning.
func Load(ctx context.Context, in Input) (Set, error) {
	l := newLoader(in, (*file).collect)
	for _, path := range in.Paths {
		if err := l.path(ctx, path); err != nil {
			return Set{}, err
		}
	}
	if in.Kustomize != "" {
		if err := l.kustomize(in.Kustomize); err != nil {
			return Set{}, err
		}
	}

	if in.Saved && len(l.objects) > 0 {
		return Set{Objects: l.objects}, nil
	}
	set := withoutHooks(l.objects)
	if len(set.Objects) == 0 {
		return Set{}, l.emptyError(len(set.Warnings))
	}
	var err error
	set.Objects, err = Unique(set.Objects, func(o Object) string { return cmp.Or(o.GetNamespace(), in.Namespace) })
	if err != nil {
		return Set{}, err
	}
	return set, nil
}
