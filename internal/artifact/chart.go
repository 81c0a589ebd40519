package artifact

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/intact/intact/internal/render"
)

// maxIndexes is the memory for what is kept of all indexes.
const maxIndexes = 2 * maxIndexKept

type indexAnswer struct {
	index *index
	err   error
	asked time.Time
}

// indexedChart fetches a chart of a Helm repository that has an index.yaml.
func (c *Cache) indexedChart(ctx context.Context, remote render.Remote) (record, error) {
	repository, err := parseHTTP(remote.URL)
	if err != nil {
		return record{}, err
	}
	repository = repository.JoinPath("/")
	via, err := c.transportFor(repository)
	if err != nil {
		return record{}, err
	}
	var entry indexEntry
	// A version that an older index lacks may have been published since.
	for _, maxAge := range []time.Duration{freshFor, failedFor} {
		known := c.index(ctx, via, repository, maxAge)
		if known.err != nil {
			return record{}, known.err
		}
		if entry, err = known.index.find(remote.Chart, remote.Ref.SemVer); err == nil {
			break
		}
	}
	if err != nil {
		return record{}, err
	}
	remote.Ref.SemVer = entry.version
	return c.pinned(remote, func() (record, error) { return c.archive(ctx, via, repository, entry) })
}

func (c *Cache) index(ctx context.Context, via http.RoundTripper, repository *url.URL, maxAge time.Duration) indexAnswer {
	key := repository.String()
	result, _, _ := c.indexing.Do(key, func() (any, error) {
		known, ok := c.indexes.Get(key)
		if age := c.now().Sub(known.asked); ok && age < maxAge && (known.err == nil || age < failedFor) {
			return known, nil
		}
		known = indexAnswer{index: &index{charts: map[string][]indexEntry{}}}
		known.err = c.get(ctx, via, httpQuery{repository.JoinPath("index.yaml"), "index.yaml", maxIndex, http.Header{}}, func(body io.Reader) error {
			return known.index.read(body)
		})
		if known.asked = c.now(); known.err != nil {
			known.index = &index{}
		}
		c.indexes.Put(key, known, known.index.size)
		return known, nil
	})
	return result.(indexAnswer)
}

// find chooses as source-controller does: the very text if it is listed, else the highest in the range, else the newest of those.
func (x *index) find(chart, version string) (indexEntry, error) {
	entries := x.charts[chart]
	if len(entries) == 0 {
		return indexEntry{}, fmt.Errorf("the repository has no chart %.100q", chart)
	}
	if at := slices.IndexFunc(entries, func(e indexEntry) bool { return e.version == version }); at >= 0 {
		return entries[at], nil
	}
	entries = slices.Clone(entries)
	slices.SortStableFunc(entries, func(a, b indexEntry) int { return b.created.Compare(a.created) })
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.version
	}
	at, err := highest(versions, version)
	return entries[at], err
}

func (c *Cache) archive(ctx context.Context, via http.RoundTripper, repository *url.URL, entry indexEntry) (record, error) {
	if name, ok := strings.CutPrefix(entry.url, ociScheme); ok {
		tag := entry.version
		if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
			name, tag = name[:colon], name[colon+1:]
		}
		return ociRepository{Cache: c, name: name}.layer(ctx, toTag(tag), entry.version, chartLayer, legacyChartLayer)
	}
	target, err := repository.Parse(entry.url)
	if err != nil || entry.url == "" || !isHTTP(target) {
		return record{}, errors.New("the index gives no http, https or oci address for it")
	}
	// The query of a repository's address may be its token.
	if !strings.Contains(entry.url, "//") && target.RawQuery == "" {
		target.RawQuery = repository.RawQuery
	}
	found := record{Version: entry.version, Sum: strings.ToLower(strings.TrimPrefix(entry.digest, "sha256:"))}
	if c.store.has(found.Sum) {
		return found, nil
	}
	content, err := c.download(ctx, via, target, "the chart's archive")
	if err != nil {
		return record{}, err
	}
	if hexSum.MatchString(found.Sum) && sumOf(content) != found.Sum {
		return record{}, errors.New("the archive does not have the digest that the index gives for it")
	}
	found.Sum = c.store.put(content)
	return found, nil
}
