package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/upyet/upyet/internal/kube"
)

// Limit is the timeout for things that should happen at once. Only a failing test reaches it.
const Limit = 2 * time.Minute

// Must fails the test at once if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually returns once try succeeds.
func Eventually(t testing.TB, try func() error) {
	t.Helper()
	deadline := time.After(Limit)
	for err := try(); err != nil; err = try() {
		select {
		case <-deadline:
			t.Fatalf("gave up: %v", err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Await returns once the condition holds.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	Eventually(t, func() error {
		if !holds() {
			return errors.New("waiting for " + what)
		}
		return nil
	})
}

// Unique returns a name that no other test on a shared cluster uses.
func Unique() string { return "t" + strings.ToLower(rand.Text()[:10]) }

// Namespace creates a namespace in which pods can be created at once.
func (c *Cluster) Namespace(t testing.TB) string {
	t.Helper()
	name := Unique()
	c.Apply(t, "", Namespace(name))
	c.Apply(t, name, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
	return name
}

// Parse decodes one object, without using the code under test.
func Parse(t testing.TB, document string) *unstructured.Unstructured {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(document))
	Must(t, err)
	obj := &unstructured.Unstructured{}
	Must(t, obj.UnmarshalJSON(data))
	return obj
}

// Apply force-applies the objects as the field manager "test". The namespace is empty for cluster-scoped kinds.
func (c *Cluster) Apply(t testing.TB, namespace string, documents ...string) {
	t.Helper()
	for _, document := range documents {
		obj := Parse(t, document)
		_, err := c.Resource(obj.GroupVersionKind(), namespace).Apply(t.Context(), obj.GetName(), obj, metav1.ApplyOptions{FieldManager: "test", Force: true})
		Must(t, err)
	}
}

// Get reads the object that a document describes.
func (c *Cluster) Get(t testing.TB, namespace, document string) (*unstructured.Unstructured, error) {
	t.Helper()
	obj := Parse(t, document)
	return c.Resource(obj.GroupVersionKind(), namespace).Get(t.Context(), obj.GetName(), metav1.GetOptions{})
}

// Patch merges a YAML patch into the object that a document describes, or into a subresource of it.
func (c *Cluster) Patch(t testing.TB, namespace, document, patch string, subresource ...string) {
	t.Helper()
	obj := Parse(t, document)
	data, err := yaml.YAMLToJSON([]byte(patch))
	Must(t, err)
	_, err = c.Resource(obj.GroupVersionKind(), namespace).Patch(t.Context(), obj.GetName(), types.MergePatchType, data, metav1.PatchOptions{FieldManager: "test"}, subresource...)
	Must(t, err)
}

// Delete deletes the object that a document describes. It also works in a Cleanup.
func (c *Cluster) Delete(t testing.TB, namespace, document string) {
	t.Helper()
	obj := Parse(t, document)
	Must(t, c.Resource(obj.GroupVersionKind(), namespace).Delete(context.WithoutCancel(t.Context()), obj.GetName(),
		metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))
}

// Resource returns the client for a kind whose plural is regular.
func (c *Cluster) Resource(kind schema.GroupVersionKind, namespace string) dynamic.ResourceInterface {
	return c.Dynamic.Resource(kube.GuessResource(kind)).Namespace(namespace)
}

// Install applies a CRD, and returns once discovery lists its first version.
func (c *Cluster) Install(t testing.TB, d CRD) {
	t.Helper()
	c.Apply(t, "", d.String())
	c.awaitKind(t, d.Group+"/"+d.versions()[0], d.Kind)
}

func (c *Cluster) awaitKind(t testing.TB, groupVersion, kind string) {
	t.Helper()
	Eventually(t, func() error {
		list, err := c.Client.Discovery().ServerResourcesForGroupVersion(groupVersion)
		if err != nil {
			return err
		}
		for _, r := range list.APIResources {
			if r.Kind == kind {
				return nil
			}
		}
		return fmt.Errorf("discovery does not list %s", kind)
	})
}

// Uninstall deletes a CRD, and returns once it is gone.
func (c *Cluster) Uninstall(t testing.TB, d CRD) {
	t.Helper()
	c.Delete(t, "", d.String())
	resource, nudged := c.Resource(Parse(t, d.String()).GroupVersionKind(), ""), time.Now()
	Eventually(t, func() error {
		left, err := c.Get(t, "", d.String())
		if apierrors.IsNotFound(err) {
			return nil
		} else if err != nil {
			return err
		}
		if time.Since(nudged) > 2*time.Second {
			// The server's finalizer gives up on a CRD after a write conflict, and retries only when it changes.
			nudged = time.Now()
			patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"nudged": %q}}}`, Unique())
			_, _ = resource.Patch(t.Context(), left.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
		}
		return fmt.Errorf("the CRD of %s is still there: %v", d.Kind, left.Object["status"])
	})
}

// User returns the configuration of a new user who has only these rules in the namespace.
func (c *Cluster) User(t testing.TB, namespace string, rules ...rbacv1.PolicyRule) *rest.Config {
	t.Helper()
	cfg := c.Config()
	cfg.Impersonate.UserName = Unique()
	if len(rules) == 0 {
		return cfg
	}
	name := metav1.ObjectMeta{Name: cfg.Impersonate.UserName}
	_, err := c.Client.RbacV1().Roles(namespace).Create(t.Context(), &rbacv1.Role{ObjectMeta: name, Rules: rules}, metav1.CreateOptions{})
	Must(t, err)
	_, err = c.Client.RbacV1().RoleBindings(namespace).Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name.Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name.Name}},
	}, metav1.CreateOptions{})
	Must(t, err)
	c.awaitRule(t, name.Name, namespace, rules[0])
	return cfg
}

// awaitRule returns once the user may do the first thing that the rule allows.
func (c *Cluster) awaitRule(t testing.TB, user, namespace string, rule rbacv1.PolicyRule) {
	t.Helper()
	attributes := &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0]}
	if len(rule.ResourceNames) > 0 {
		attributes.Name = rule.ResourceNames[0]
	}
	Eventually(t, func() error {
		review, err := c.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{User: user, Groups: []string{"system:authenticated"}, ResourceAttributes: attributes},
		}, metav1.CreateOptions{})
		if err == nil && !review.Status.Allowed {
			err = fmt.Errorf("the role of %s is not in effect", user)
		}
		return err
	})
}

// Rule allows the space-separated verbs on a resource such as deployments.apps.
func Rule(verbs, resource string, names ...string) rbacv1.PolicyRule {
	r := schema.ParseGroupResource(resource)
	return rbacv1.PolicyRule{Verbs: strings.Fields(verbs), APIGroups: []string{r.Group}, Resources: []string{r.Resource}, ResourceNames: names}
}

// AwaitGone returns once the object that the manifest names does not exist.
func (c *Cluster) AwaitGone(t testing.TB, namespace, document string) {
	t.Helper()
	Eventually(t, func() error {
		if obj, err := c.Get(t, namespace, document); !apierrors.IsNotFound(err) {
			return cmp.Or(err, fmt.Errorf("it is still there: %v", obj))
		}
		return nil
	})
}

// AccountKubeconfig writes a kubeconfig with only the token of the service account name/name, and
// returns its path.
func (c *Cluster) AccountKubeconfig(t testing.TB, name string) string {
	t.Helper()
	token, err := c.Client.CoreV1().ServiceAccounts(name).CreateToken(t.Context(), name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	Must(t, err)
	file, err := clientcmd.LoadFromFile(c.Kubeconfig)
	Must(t, err)
	for _, user := range file.AuthInfos {
		user.Token = token.Status.Token
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	Must(t, clientcmd.WriteToFile(*file, path))
	return path
}
