package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/distribution/reference"
)

const (
	pageSize = 1000 // the most that Amazon ECR accepts
	maxTags  = 200_000
	maxPages = 2000
)

// Tags lists a repository's tags in the registry's order, without repeats or
// invalid names. A list of over 200,000 tags or 2,000 pages is refused, never
// cut short. The repository is a name such as "docker.io/library/nginx".
func (c *Client) Tags(ctx context.Context, repository string) ([]string, error) {
	r, err := c.repository(repository)
	if err != nil {
		return nil, err
	}
	var tags []string
	seen, visited := map[string]bool{}, map[string]bool{}
	linked := false
	first := "/v2/" + r.path + "/tags/list?n=" + strconv.Itoa(pageSize)
	for target := first; target != ""; {
		if visited[target] {
			return nil, fmt.Errorf("%s repeats a page of the tags of %s; check the proxy in front of it", r.host.name, r.path)
		}
		visited[target] = true
		got, err := r.fetch(ctx, query{http.MethodGet, target, "application/json", maxResponse, "repository " + r.path})
		if err != nil {
			return nil, err
		}
		var page struct{ Tags []string }
		if json.Unmarshal(got.body, &page) != nil {
			return nil, r.host.malformed("a list of tags")
		}
		before := len(tags)
		for _, tag := range page.Tags {
			if !seen[tag] && validTag(tag) {
				seen[tag] = true
				tags = append(tags, tag)
			}
		}
		if target, err = nextPage(target, got.header); err != nil {
			return nil, r.host.malformed("a link to more tags")
		}
		linked = linked || target != ""
		// The Link header is optional, so a full page without one may not be the last.
		if target == "" && len(page.Tags) == pageSize && len(tags) > before && !linked {
			target = first + "&last=" + url.QueryEscape(page.Tags[pageSize-1])
		}
		if len(tags) > maxTags || target != "" && len(visited) == maxPages {
			return nil, fmt.Errorf("%s has more than the limit of %d tags or %d pages of them; delete old tags", r, maxTags, maxPages)
		}
	}
	return tags, nil
}

func validTag(tag string) bool { return tag != "" && reference.TagRegexp.FindString(tag) == tag }

// nextPage takes only the path and query of the link: a registry behind a
// proxy often has the wrong idea of its own address, and credentials must stay with it.
//
// remote.Lister follows the first link even if it is rel="prev": see TestPaging.
func nextPage(current string, header http.Header) (string, error) {
	for _, link := range strings.Split(strings.Join(header.Values("Link"), ","), "<")[1:] {
		target, parameters, _ := strings.Cut(link, ">")
		if !strings.Contains(strings.ReplaceAll(strings.ToLower(parameters), `"`, ""), "rel=next") || target == "" {
			continue
		}
		base, err := url.Parse(current)
		if err != nil {
			return "", err
		}
		next, err := base.Parse(target)
		if err != nil || next.Opaque != "" {
			return "", errors.New("not a URL")
		}
		return next.RequestURI(), nil
	}
	return "", nil
}
