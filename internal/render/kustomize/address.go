package kustomize

import (
	"cmp"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/intact/intact/internal/render"
)

// isRemote covers all that kustomize would fetch or clone.
func isRemote(reference string) bool {
	if !strings.ContainsAny(reference, ":@") {
		return strings.HasPrefix(strings.ToLower(reference), "github.com/")
	}
	lower := strings.ToLower(reference)
	for _, prefix := range []string{"git::", "github.com/", "github.com:", "http:", "https:"} {
		if strings.HasPrefix(lower, prefix) {
			return true
		}
	}
	user, _, hasUser := strings.Cut(lower, "@")
	return strings.Contains(lower, "://") || hasUser && user != "" && strings.Trim(user, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// fileAt reads the address of a remote file.
func fileAt(reference string) (render.Remote, bool) {
	address, err := url.Parse(reference)
	return render.Remote{Kind: render.RemoteFile, URL: reference}, err == nil && (address.Scheme == "http" || address.Scheme == "https")
}

var (
	gitAddress = regexp.MustCompile(`(?i)^(?:git::)?(?:(https?|ssh)://([^/]+)/|([a-z][a-z0-9-]*@[^/:]+)[/:]|github\.com[/:])(.*)$`)
	commitHash = regexp.MustCompile(`^[0-9a-f]{40}$`)
	// repositoryEnds are the ways to tell a repository from a folder in it, in kustomize's order. The last needs no mark.
	repositoryEnds = []*regexp.Regexp{
		regexp.MustCompile(`^(.*?_git/[^/]*)(.*)$`), regexp.MustCompile(`^(.*?)//(.*)$`), regexp.MustCompile(`^(.*?\.git)(.*)$`), regexp.MustCompile(`^([^/]*/[^/]*)(.*)$`),
	}
	repositoryMark = regexp.MustCompile(`_git/|[^:]//|\.git(/|\?|$)|^[^?]*\?(.*&)?(ref|version)=`)
	fileMark       = regexp.MustCompile(`^[^?]*(\.(ya?ml|json)|/raw)(\?|$)`)
)

// baseAt reads the address of a remote base: a repository at a revision, and a folder in it.
// One on the machine's own disk, which kustomize would clone, is not taken.
func baseAt(reference string) (remote render.Remote, folder string, ok bool) {
	reference, query, _ := strings.Cut(reference, "?")
	parts := gitAddress.FindStringSubmatch(reference)
	if parts == nil {
		return remote, "", false
	}
	host := "https://github.com/"
	if parts[1] != "" {
		host = strings.ToLower(parts[1]) + "://" + parts[2] + "/"
	} else if parts[3] != "" {
		host = parts[3] + ":"
	}
	options, _ := url.ParseQuery(query) // kustomize too ignores what it cannot read
	remote.Kind, remote.Ref.Name = render.RemoteGit, cmp.Or(options.Get("ref"), options.Get("version"))
	if commitHash.MatchString(remote.Ref.Name) {
		remote.Ref = render.Ref{Commit: remote.Ref.Name}
	}
	for _, end := range repositoryEnds {
		if split := end.FindStringSubmatch(parts[4]); split != nil {
			remote.URL, folder = host+split[1], path.Clean(strings.TrimLeft(split[2], "/"))
			return remote, folder, split[1] != "" && fs.ValidPath(folder)
		}
	}
	return remote, "", false
}
