package render

import (
	"testing"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
)

func TestARemoteIsNamedWithoutCredentials(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.com/charts/":              "example.com/charts",
		"https://ops:p@ss@example.com/a?token=b@c": "example.com/a",
		"https://ops:pa/ss@example.com/a":          "example.com/a",
		"https://ops:pa?ss@example.com/a":          "example.com/a",
		"https://example.com:8443/web@1/a.yaml":    "example.com:8443/web@1/a.yaml",
		"https://[::1]:8443/web@1":                 "[::1]:8443/web@1",
		"git@example.com:shop/web.git":             "example.com:shop/web.git",
	} {
		if got := (Remote{URL: address}).String(); got != want {
			t.Errorf("%s is named %s, want %s", address, got, want)
		}
	}
}

func TestRemotesThatDifferInTheirQueriesAreMountedApart(t *testing.T) {
	fetch := func(remote Remote) (Fetched, error) {
		files, err := filetree.List(filetree.Memory{FetchedFile: []byte(remote.URL)})
		return Fetched{Files: files}, err
	}
	in := Inputs{Files: filetree.Fixed(nil, filetree.Memory{}.Read)}
	for _, address := range []string{"https://example.com/file?name=a", "https://example.com/file?name=b"} {
		folder, _, _ := in.Mount(fetch, Remote{Kind: RemoteFile, URL: address}, model.Location{})
		if got, err := in.Files.Read(folder + "/" + FetchedFile); string(got) != address {
			t.Errorf("%s has %q: %v", folder, got, err)
		}
	}
}
