package render

import "strings"

// Origin is where a repository is known to be, by which a declaration's source is told from another repository.
type Origin struct {
	// URLs are those of its remotes.
	URLs []string
	// Branch is the one at hand, and DefaultBranch the remote's. Either is empty if it is not known.
	Branch, DefaultBranch string
}

// RepositoryName is the same for every spelling of a git address: "host/path", in lower case, with no user, port or ".git".
func RepositoryName(address string) string {
	address = strings.ToLower(strings.TrimSpace(address))
	_, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		rest = strings.Replace(address, ":", "/", 1)
	}
	host, name, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
	name = strings.TrimSuffix(strings.Trim(name, "/"), ".git")
	switch host {
	case "ssh.github.com", "www.github.com":
		host = "github.com"
	case "ssh.dev.azure.com":
		host, name = "dev.azure.com", strings.TrimPrefix(name, "v3/")
	}
	// Azure DevOps and Bitbucket Server have a part in their web addresses that their SSH addresses lack.
	return host + "/" + strings.TrimPrefix(strings.Replace(name, "/_git/", "/", 1), "scm/")
}
