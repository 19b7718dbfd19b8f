package chart

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/upyet/upyet/manifest"
)

// maxValuesBytes bounds one file of values.
const maxValuesBytes = 32 << 20

// readValues merges the values in Helm's order. Helm's own function for that quotes them in its errors, and cannot read UTF-16.
func readValues(in Input, settings *cli.EnvSettings) (map[string]any, error) {
	values := map[string]any{}
	for _, path := range in.Values {
		next, err := readValuesFile(path, in.Stdin, settings)
		if err != nil {
			return nil, err
		}
		values = loader.MergeMaps(values, next)
	}
	var fileErr error
	readText := func(path []rune) (any, error) {
		data, err := readFile(string(path), in.Stdin, settings)
		fileErr = err
		return string(data), err
	}
	for _, flag := range []struct {
		name  string
		given []string
		parse func(string) error
	}{
		{"--set-json", in.SetJSON, func(text string) error {
			if !strings.HasPrefix(strings.TrimSpace(text), "{") {
				return strvals.ParseJSON(text, values)
			}
			var next map[string]any
			err := json.Unmarshal([]byte(text), &next)
			values = loader.MergeMaps(values, next)
			return err
		}},
		{"--set", in.Set, func(text string) error { return strvals.ParseInto(text, values) }},
		{"--set-string", in.SetString, func(text string) error { return strvals.ParseIntoString(text, values) }},
		{"--set-file", in.SetFile, func(text string) error { return strvals.ParseIntoFile(text, values, readText) }},
		{"--set-literal", in.SetLiteral, func(text string) error { return strvals.ParseLiteralInto(text, values) }},
	} {
		for i, text := range flag.given {
			if flag.parse(text) == nil {
				continue
			}
			if fileErr != nil {
				return nil, fileErr
			}
			return nil, fmt.Errorf(`%s number %d cannot be read, or does not fit the values before it; write KEY=VALUE, and \, for a comma in a value`, flag.name, i+1)
		}
	}
	return values, nil
}

var lineText = regexp.MustCompile(`line (\d+)`)

func readValuesFile(path string, stdin io.Reader, settings *cli.EnvSettings) (map[string]any, error) {
	data, err := readFile(path, stdin, settings)
	if err != nil {
		return nil, err
	}
	values, err := loader.LoadValues(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	if err == nil {
		return values, nil
	}
	at := manifest.Source{File: withoutCredentials(path)}
	if match := lineText.FindStringSubmatch(err.Error()); match != nil {
		at.Line, _ = strconv.Atoi(match[1])
	}
	return nil, &manifest.Error{Source: at, Err: errors.New("this is not a YAML mapping of values, in UTF-8 or in UTF-16 with a byte order mark")}
}

func readFile(path string, stdin io.Reader, settings *cli.EnvSettings) ([]byte, error) {
	from, err := open(path, stdin, settings)
	var data []byte
	if err == nil {
		defer func() { _ = from.Close() }()
		data, err = io.ReadAll(io.LimitReader(from, maxValuesBytes+1))
	}
	if len(data) > maxValuesBytes {
		err = fmt.Errorf("it is above the limit of %d MiB", maxValuesBytes>>20)
	}
	if inner, isPath := errors.AsType[*os.PathError](err); isPath {
		err = inner.Err
	}
	if err != nil {
		return nil, &manifest.Error{Source: manifest.Source{File: withoutCredentials(path)}, Err: errors.New(withoutCredentials(err.Error()))}
	}
	return data, nil
}

func open(path string, stdin io.Reader, settings *cli.EnvSettings) (io.ReadCloser, error) {
	scheme, _, isURL := strings.Cut(path, "://")
	switch {
	case path == "-" && stdin != nil:
		return io.NopCloser(stdin), nil
	case !isURL:
		return os.Open(path)
	}
	client, err := getter.All(settings).ByScheme(scheme)
	if err != nil {
		return nil, err
	}
	body, err := client.Get(path, getter.WithURL(path))
	return io.NopCloser(body), err
}
