// Package manifest reads Kubernetes objects, and the health rules that judge
// them, from files, directories, stdin, URLs and kustomizations. Start with
// [Load] for objects, and [LoadRules] for rules.
//
// Input is YAML or JSON, in UTF-8 or in UTF-16 with a byte order mark. Any
// other encoding is an error.
//
// The package reads all of the input or none of it. It never talks to a cluster
// and never prints. An [Error] names the file and the line, and never quotes a
// value, which could be a Secret's.
package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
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
	// Rendered are texts that Helm has rendered.
	Rendered []File
	// Hooks keeps all of Helm's hooks, for a release to run them. A hook may share its name with any other object.
	Hooks bool
	// Namespace is the default for objects that name none. It is only used to find
	// duplicates. It is not filled in, as only a cluster knows which kinds are
	// namespaced.
	Namespace string
	// Saved means that the objects were dumped from a cluster, and will not be
	// applied. All are kept: hooks, duplicates, and those with invalid or no
	// metadata.
	Saved bool
	// Client fetches URLs. The default is http.DefaultClient.
	Client *http.Client
}

// File is a text in memory.
type File struct {
	Name string
	Data []byte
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

// String returns the kind and the name, as in "Deployment shop/web".
func (o Object) String() string {
	name := cmp.Or(o.GetName(), o.GetGenerateName())
	if namespace := o.GetNamespace(); namespace != "" {
		name = namespace + "/" + name
	}
	return o.GetKind() + " " + name
}

// Set is the result of Load.
type Set struct {
	// Objects are in input order, with lists flattened and identical duplicates dropped. With Input.Hooks, the hooks come last.
	Objects []Object
	// Warnings name what was left out or overridden.
	Warnings []string
	// FromHelm means that Helm has rendered some of the input.
	FromHelm bool
}

// Error is an error at a location in the input.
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
// delete and rollback hooks are left out, with a warning, unless Hooks is set. A key that appears
// twice with different values is an error, except in a document with Helm's
// "# Source:" comment, where the last wins, with a warning.
//
// Load returns when ctx ends. A call that nothing can interrupt, such as a read
// of Stdin or the opening of a named pipe, is left to finish in the background.
func Load(ctx context.Context, in Input) (Set, error) {
	l := newLoader(in, (*file).collect)
	for _, path := range in.Paths {
		if err := l.path(ctx, path); err != nil {
			return Set{}, err
		}
	}
	for _, f := range in.Rendered {
		if err := l.parse(f.Name, f.Data, true); err != nil {
			return Set{}, err
		}
	}
	if in.Kustomize != "" {
		err := untilDone(ctx, withoutCredentials(in.Kustomize), func() error { return l.kustomize(ctx, in.Kustomize) })
		if err != nil {
			return Set{}, err
		}
	}

	if in.Saved && len(l.objects) > 0 {
		return Set{Objects: l.objects, Warnings: l.warnings}, nil
	}
	set := Set{Objects: l.objects}
	if !in.Hooks {
		set = withoutHooks(l.objects)
	}
	if len(set.Objects) == 0 {
		return Set{}, l.emptyError(len(set.Warnings))
	}
	set.Warnings = append(l.warnings, set.Warnings...)
	var hooks []Object
	if in.Hooks {
		set.Objects, hooks = splitHooks(set.Objects)
	}
	unique, err := Unique(set.Objects, func(o Object) string { return cmp.Or(o.GetNamespace(), in.Namespace) })
	if err != nil {
		return Set{}, err
	}
	set.Objects, set.FromHelm = slices.Concat(unique, hooks), l.fromHelm
	return set, nil
}
