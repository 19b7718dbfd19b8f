package ssa

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/upyet/upyet/internal/object/managed"
	"github.com/upyet/upyet/internal/sanitize"
)

// IsSecret reports whether obj is a Secret.
func IsSecret(obj *unstructured.Unstructured) bool {
	return obj.GetAPIVersion() == "v1" && obj.GetKind() == "Secret"
}

// ValidateSecret finds the values that the server would quote in its refusal, and the keys, since a
// slip can turn a value into one. It quotes only valid keys that have a value. It accepts any other kind.
func ValidateSecret(obj *unstructured.Unstructured) error {
	if !IsSecret(obj) {
		return nil
	}
	return cmp.Or(validateSecretFields(obj), validateSecretMetadata(obj), validateSecretData(obj, "data"), validateSecretData(obj, "stringData"))
}

// slipAdvice ends an error about a key that may be a piece of a value.
const slipAdvice = "it is not shown, as it may be part of a value: put a space after each colon, quote each value, and check the indentation"

func validateSecretFields(obj *unstructured.Unstructured) error {
	fields := []string{"apiVersion", "kind", "metadata", "type", "immutable", "data", "stringData"}
	// These, in any letter case, are mistakes and not values.
	harmless := append([]string{"name", "namespace", "labels", "annotations", "spec", "status", "sops"}, fields...)
	for _, key := range slices.Sorted(maps.Keys(obj.Object)) {
		switch {
		case slices.Contains(fields, key):
		case slices.ContainsFunc(harmless, func(word string) bool { return strings.EqualFold(word, key) }):
			return fmt.Errorf("a Secret has no field %q; it has %s", key, strings.Join(fields, ", "))
		default:
			return errors.New("a key in the top level is no field of a Secret; " + slipAdvice)
		}
	}
	return nil
}

func validateSecretMetadata(obj *unstructured.Unstructured) error {
	metadata, _ := obj.Object["metadata"].(map[string]any)
	err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(metadata, &metav1.ObjectMeta{}, true)
	if runtime.IsStrictDecodingError(err) {
		return errors.New("a key in metadata is no field of it; " + slipAdvice)
	}
	annotations, _ := metadata["annotations"].(map[string]any)
	for key := range annotations {
		if len(validation.IsQualifiedName(strings.ToLower(key))) > 0 {
			return errors.New("a key in metadata.annotations is not valid; " + slipAdvice)
		}
	}
	labels, _ := metadata["labels"].(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		switch value, _ := labels[key].(string); {
		case len(validation.IsQualifiedName(key)) > 0:
			return errors.New("a key in metadata.labels is not valid; " + slipAdvice)
		case len(validation.IsValidLabelValue(value)) > 0:
			return fmt.Errorf("the value of %q in metadata.labels is not valid for a label; if it is data, check the indentation", key)
		}
	}
	return nil
}

func validateSecretData(obj *unstructured.Unstructured, field string) error {
	entries, isMap := obj.Object[field].(map[string]any)
	if !isMap && obj.Object[field] != nil {
		return fmt.Errorf("%s must be a mapping", field)
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		value, isText := entries[key].(string)
		_, err := base64.StdEncoding.DecodeString(value)
		switch {
		case len(validation.IsConfigMapKey(key)) > 0:
			return fmt.Errorf("a key in %s is not valid; %s", field, slipAdvice)
		case !isText && entries[key] != nil:
			return fmt.Errorf("the value of %q in %s must be text; put it in quotes", key, field)
		case err != nil && field == "data":
			return fmt.Errorf("the value of %q in data is not base64; encode it, or move it to stringData", key)
		}
	}
	return nil
}

// foldStringData does the server's conversion first. Otherwise upyet would own
// stringData, which is never stored, and a key removed from the file would stay.
func foldStringData(obj *unstructured.Unstructured) {
	plain, _ := obj.Object["stringData"].(map[string]any)
	data, _ := obj.Object["data"].(map[string]any)
	if data == nil && len(plain) > 0 {
		data = map[string]any{}
		obj.Object["data"] = data
	}
	for key, value := range plain {
		text, _ := value.(string)
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	delete(obj.Object, "stringData")
}

// foldOwnedStringData is foldStringData for the fields that a manager owns.
func foldOwnedStringData(owned *metav1.FieldsV1) {
	var fields map[string]map[string]json.RawMessage
	if json.NewDecoder(owned.GetRawReader()).Decode(&fields) != nil || fields["f:stringData"] == nil {
		return
	}
	maps.Copy(fields["f:stringData"], fields["f:data"])
	fields["f:data"] = fields["f:stringData"]
	delete(fields, "f:stringData")
	if raw, err := json.Marshal(fields); err == nil {
		owned.SetRawBytes(raw)
	}
}

// StoredOwners is managed.Entries, except that whoever has applied a key of a Secret's stringData owns it in data, where it is stored.
func StoredOwners(obj *unstructured.Unstructured) []managed.Entry {
	entries := obj.GetManagedFields()
	for _, e := range entries {
		if IsSecret(obj) && e.FieldsV1 != nil {
			foldOwnedStringData(e.FieldsV1)
		}
	}
	return managed.Parse(entries)
}

// maxMessage bounds what a server or a webhook can put in a report.
const maxMessage = 2000

// Redact makes what the server said about versions of an object safe to print: it removes a Secret's values, and bounds the length. A version may be nil.
func Redact(message string, versions ...*unstructured.Unstructured) string {
	for _, obj := range versions {
		message = withoutSecrets(obj, message)
	}
	if len(message) > maxMessage {
		return strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	return message
}

// withoutSecrets masks a Secret's values, which a webhook or a policy may repeat.
func withoutSecrets(body *unstructured.Unstructured, message string) string {
	if body == nil || !IsSecret(body) {
		return message
	}
	// An entry that is indented wrongly is the value of some other field, which the server quotes.
	message, _, _ = strings.Cut(message, ", got ")
	data, _ := body.Object["data"].(map[string]any)
	var forms []string
	for _, value := range data {
		encoded, _ := value.(string)
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		quoted := strconv.Quote(string(decoded))
		forms = append(forms, encoded, quoted[1:len(quoted)-1], strings.Join(strings.Fields(string(decoded)), " "))
	}
	return sanitize.Mask(message, forms)
}
