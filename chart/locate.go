package chart

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/downloader"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/registry"
	"helm.sh/helm/v4/pkg/repo/v1"
)

// locate returns the path of the chart's directory or archive, which it downloads into Helm's cache if need be.
func locate(in Input, settings *cli.EnvSettings) (path string, err error) {
	name, getters := in.Chart, getter.All(settings)
	_, statErr := os.Stat(name)
	switch {
	case name == "":
		return "", errors.New("the chart's name is empty; is a variable unset?")
	case in.Repo != "":
		name, err = repo.FindChartInRepoURL(in.Repo, name, getters, repo.WithChartVersion(in.Version))
		if err != nil {
			return "", err
		}
	case statErr == nil:
		return name, nil
	case filepath.IsAbs(name), strings.HasPrefix(name, "."), !strings.Contains(name, "/"):
		return "", errors.Unwrap(statErr)
	}

	options := []registry.ClientOption{registry.ClientOptCredentialsFile(settings.RegistryConfig), registry.ClientOptEnableCache(true), registry.ClientOptWriter(io.Discard)}
	if in.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return "", err
	}
	download := downloader.ChartDownloader{
		Out: io.Discard, Getters: getters, Options: []getter.Option{getter.WithPlainHTTP(in.PlainHTTP), getter.WithRegistryClient(client)}, RegistryClient: client,
		RepositoryConfig: settings.RepositoryConfig, RepositoryCache: settings.RepositoryCache, ContentCache: settings.ContentCache,
	}
	path, _, err = download.DownloadToCache(name, in.Version)
	if err != nil && strings.Contains(err.Error(), http.ErrSchemeMismatch.Error()) {
		err = fmt.Errorf("%w; for a registry without TLS, use --plain-http", err)
	}
	return path, err
}

// urlCredentials are a URL's user and its query, which may hold a token.
var urlCredentials = regexp.MustCompile(`(://)(?:[^/\s"]*@)?([^?\s"]*)(?:\?[^\s"]*)?`)

func withoutCredentials(text string) string { return urlCredentials.ReplaceAllString(text, "$1$2") }
