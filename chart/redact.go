package chart

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/manifest"
)

// redact makes one line of Helm's error, without the user's values and those of the Secrets that lookup has returned.
func (c *Chart) redact(message string, secrets []*unstructured.Unstructured) string {
	values := leaves(c.values, nil)
	for _, secret := range secrets {
		values = append(values, secretValues(secret)...)
	}
	var forms []string
	for _, value := range values {
		quoted := strconv.Quote(value)
		quoted = quoted[1 : len(quoted)-1]
		forms = append(forms, value, quoted, strings.NewReplacer(`\"`, `"`, "'", `\'`).Replace(quoted), base64.StdEncoding.EncodeToString([]byte(value)))
		forms = append(forms, longWord.FindAllString(value, -1)...)
	}
	return strings.Join(strings.Fields(sanitize.Mask(schemaNumber.ReplaceAllString(message, "got ***,"), forms)), " ")
}

var (
	// longWord is a part of a value that an error may quote alone, as when tpl cannot parse that.
	longWord = regexp.MustCompile(`[\pL\pN]{8,}`)
	// schemaNumber is how the schema's validator shows a number that is out of range.
	schemaNumber = regexp.MustCompile(`got -?\d\S*,`)
)

// leaves appends the strings and the numbers in a value.
func leaves(value any, found []string) []string {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			found = leaves(inner, found)
		}
	case []any:
		for _, item := range value {
			found = leaves(item, found)
		}
	case bool, nil:
	default:
		found = append(found, fmt.Sprint(value))
	}
	return found
}

func secretValues(secret *unstructured.Unstructured) (values []string) {
	data, _, _ := unstructured.NestedStringMap(ssa.Body(secret, "", false).Object, "data")
	for _, encoded := range data {
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		values = append(values, string(decoded))
	}
	return values
}

// redactNotes removes what is in a Secret. Other values, such as a host, are what notes are for.
func (c *Chart) redactNotes(notes string, objects []manifest.Object, lookedUp []*unstructured.Unstructured) string {
	var values []string
	for _, obj := range objects {
		if ssa.IsSecret(obj.Unstructured) {
			values = append(values, secretValues(obj.Unstructured)...)
		}
	}
	for _, secret := range lookedUp {
		values = append(values, secretValues(secret)...)
	}
	for _, given := range leaves(c.values, nil) {
		if slices.ContainsFunc(values, func(secret string) bool { return strings.Contains(secret, given) }) {
			values = append(values, given) // Such as the password in a URL.
		}
	}
	// Masking a "yes", or a user "admin" that the template itself spells out, would only spoil the text.
	const shortest = 4
	i := slices.IndexFunc(c.chart.Templates, func(f *common.File) bool { return f.Name == "templates/NOTES.txt" })
	return sanitize.Mask(notes, slices.DeleteFunc(values, func(value string) bool {
		return len(value) < shortest || i >= 0 && bytes.Contains(c.chart.Templates[i].Data, []byte(value))
	}))
}
