package artifact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/netguard"
	"github.com/intact/intact/internal/registry"
	"github.com/intact/intact/internal/render"
)

const (
	ociScheme  = "oci://"
	chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	// legacyChartLayer is what Helm pushed before 3.7.
	legacyChartLayer = "application/tar+gzip"
)

// ociRepository is a repository in a registry, such as ghcr.io/shop/charts/web.
type ociRepository struct {
	*Cache
	name     string
	insecure bool
}

// artifact fetches what an OCIRepository names.
func (c *Cache) artifact(ctx context.Context, remote render.Remote) (record, error) {
	name, ok := strings.CutPrefix(strings.TrimRight(remote.URL, "/"), ociScheme)
	if !ok {
		return record{}, errors.New("the address of an artifact must begin with oci://")
	}
	repository, ref := ociRepository{c, name, remote.Insecure}, remote.Ref
	var mediaTypes []string
	if remote.MediaType != "" {
		mediaTypes = []string{remote.MediaType}
	}
	if ref.Digest != "" {
		return repository.layer(ctx, ref.Digest, "", mediaTypes...)
	}
	tag := cmp.Or(ref.Tag, "latest")
	if ref.SemVer != "" {
		versions, err := repository.versions(ctx, ref.SemVerFilter, remote.MediaType == chartLayer)
		if err != nil {
			return record{}, err
		}
		at, err := highest(versions, ref.SemVer)
		if err != nil {
			return record{}, err
		}
		tag = toTag(versions[at])
	}
	remote.Ref = render.Ref{Tag: tag}
	return c.pinned(remote, func() (record, error) { return repository.layer(ctx, tag, tag, mediaTypes...) })
}

// registryChart fetches a chart of a Helm repository in a registry.
func (c *Cache) registryChart(ctx context.Context, remote render.Remote) (record, error) {
	repository := ociRepository{c, strings.TrimRight(strings.TrimPrefix(remote.URL, ociScheme), "/") + "/" + remote.Chart, remote.Insecure}
	if !isExact(remote) {
		versions, err := repository.versions(ctx, "", true)
		if err != nil {
			return record{}, err
		}
		at, err := highest(versions, remote.Ref.SemVer)
		if err != nil {
			return record{}, err
		}
		remote.Ref.SemVer = versions[at]
	}
	return c.pinned(remote, func() (record, error) { return repository.chart(ctx, remote.Ref.SemVer) })
}

func (r ociRepository) chart(ctx context.Context, version string) (record, error) {
	return r.layer(ctx, toTag(version), version, chartLayer, legacyChartLayer)
}

// versions lists the tags that match a filter, and reads those of charts as Helm wrote them.
func (r ociRepository) versions(ctx context.Context, filter string, charts bool) (tags []string, err error) {
	matches, err := regexp.Compile(filter)
	if err != nil {
		return nil, fmt.Errorf("the filter %.100q is not a regular expression", filter)
	}
	err = r.call(func(client *registry.Client) (err error) {
		tags, err = client.Tags(ctx, r.name)
		return err
	})
	tags = slices.DeleteFunc(tags, func(tag string) bool { return !matches.MatchString(tag) })
	// Registries list in any order, and equal versions should give the same answer each time.
	slices.Sort(tags)
	slices.Reverse(tags)
	if charts {
		for i, tag := range tags {
			tags[i] = fromTag(tag)
		}
	}
	return tags, err
}

// layer stores the first layer that has one of the media types, or the very first if none is given.
func (r ociRepository) layer(ctx context.Context, reference, version string, mediaTypes ...string) (record, error) {
	var artifact registry.Artifact
	err := r.call(func(client *registry.Client) (err error) {
		artifact, err = client.Artifact(ctx, r.name, reference)
		return err
	})
	if err != nil {
		return record{}, err
	}
	at := slices.IndexFunc(artifact.Layers, func(l registry.Layer) bool { return mediaTypes == nil || slices.Contains(mediaTypes, l.MediaType) })
	switch {
	case at < 0 && mediaTypes == nil:
		return record{}, errors.New("the artifact has no layer")
	case at < 0:
		return record{}, fmt.Errorf("the artifact has no layer of the type %.100s", mediaTypes[0])
	case artifact.Layers[at].Size > maxFile:
		return record{}, pastLimit(maxFile)
	}
	digest := artifact.Layers[at].Digest
	found := record{Version: version, Digest: artifact.Digest, Sum: strings.TrimPrefix(digest, "sha256:")}
	if r.store.has(found.Sum) {
		return found, nil
	}
	err = r.call(func(client *registry.Client) error {
		content, err := client.Blob(ctx, r.name, digest, maxFile)
		if err == nil {
			found.Sum = r.store.put(content)
		}
		return err
	})
	return found, err
}

// call falls back to plain HTTP where the manifest allows that. Such a client has no credentials,
// since only the operator may decide to send those unencrypted.
func (r ociRepository) call(call func(*registry.Client) error) error {
	host, _, _ := strings.Cut(r.name, "/")
	err := r.reach(ociScheme+host, func() error { return registryError(call(r.config.Registry)) })
	if _, failed := errors.AsType[*render.Unavailable](err); failed && r.insecure {
		return r.reach("plain "+ociScheme+host, func() error { return registryError(call(r.plainRegistry)) })
	}
	return err
}

// registryError leaves out the advice after a semicolon where that is about images and scans.
func registryError(err error) error {
	if err == nil {
		return nil
	}
	message := err.Error()
	if cause, advice, _ := strings.Cut(message, "; "); strings.Contains(advice, "image") || strings.Contains(advice, "scan") {
		message = cause
	}
	switch {
	case errors.Is(err, registry.ErrNotFound), errors.Is(err, registry.ErrInvalid), errors.Is(err, netguard.ErrForbidden):
		return errors.New(message)
	case errors.Is(err, registry.ErrDown):
		return outage{unavailable("%s", message)}
	}
	return unavailable("%s", message)
}
