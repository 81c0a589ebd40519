package web

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/intact/intact/internal/model"
)

// RepositoryPrefix and a repository's name stand before any path to pick that repository.
const RepositoryPrefix = "/r/"

// at makes an address on this site stay in the request's repository.
func at(ctx context.Context, address string) string {
	if !strings.HasPrefix(address, "/") {
		return address
	}
	return requestInfo(ctx).Prefix + address
}

// ChangeURL is the page of a change.
func ChangeURL(id string) string { return "/changes/" + url.PathEscape(id) }

func eventURL(id int64) string { return "/audit/" + strconv.FormatInt(id, 10) }

func workloadURL(w model.Workload) string {
	return link("/workload", "id", w.ID, "file", w.Target().File)
}

// EditorURL is the file editor on a file as it is in a commit.
func EditorURL(path, base string) string { return link("/edit", "path", path, "base", base) }

func editURL(path string, line int) string {
	address := link("/edit", "path", path)
	if line > 0 {
		address += "#L" + strconv.Itoa(line)
	}
	return address
}

// link adds a query of key and value pairs to path, leaving out empty values.
func link(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// EncodeTarget packs a workload's key into one form value.
func EncodeTarget(target model.Target) string {
	return url.Values{"id": {target.Workload}, "file": {target.File}}.Encode()
}

// DecodeTarget undoes [EncodeTarget].
func DecodeTarget(value string) (model.Target, error) {
	fields, err := url.ParseQuery(value)
	if err != nil || fields.Get("id") == "" {
		return model.Target{}, fmt.Errorf("%q does not name a workload", value)
	}
	return model.Target{Workload: fields.Get("id"), File: fields.Get("file")}, nil
}

func targetOf(w model.Workload) string { return EncodeTarget(w.Target()) }
