package forge

import "testing"

func TestLocate(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		kind                      Kind
		repository, apiURL, wants string
	}{
		{GitHub, "https://github.com/acme/web.git/", "", "https://api.github.com acme/web"},
		{GitHub, " git@github.com:acme/web.git\r\n", "", "https://api.github.com acme/web"},
		{GitHub, "ssh://git@ssh.github.com:443/acme/web", "", "https://api.github.com acme/web"},
		{GitHub, "work:acme/web", "https://api.github.com/", "https://api.github.com acme/web"},
		{GitHub, "https://acme.ghe.com/acme/web", "", "https://api.acme.ghe.com acme/web"},
		{GitHub, "https://ops:hunter2@git.example.com:8443/acme/web", "", "https://git.example.com:8443/api/v3 acme/web"},
		{GitHub, "https://notgithub.com/acme/web", "", "https://notgithub.com/api/v3 acme/web"},
		{GitLab, "git@gitlab.com:acme/platform/web.git", "", "https://gitlab.com/api/v4 acme/platform/web"},
		{GitLab, "ssh://git@altssh.gitlab.com:443/acme/web.git", "", "https://gitlab.com/api/v4 acme/web"},
		{GitLab, "https://example.com/gitlab/acme/web", "https://example.com/gitlab/api/v4/", "https://example.com/gitlab/api/v4 acme/web"},
		{GitLab, "git@example.com:gitlab/web", "https://example.com/gitlab", "https://example.com/gitlab/api/v4 gitlab/web"},
		{Gitea, "http://example.com/git/acme/web.git", "", "http://example.com/git/api/v1 acme/web"},
		{Gitea, "ssh://git@[::1]:2222/acme/web.git", "", "https://[::1]/api/v1 acme/web"},
		{Gitea, "git@example.com:/acme/web", "http://example.com:3000", "http://example.com:3000/api/v1 acme/web"},
	} {
		where, err := locate(Config{Kind: c.kind, RepositoryURL: c.repository, APIURL: c.apiURL})
		must(t, err)
		equal(t, c.repository, where.api.String()+" "+where.path, c.wants)
	}
}

func TestNewRefusesBadSettings(t *testing.T) {
	t.Parallel()
	const repository = "https://example.com/acme/web"
	for _, c := range []struct {
		config Config
		phrase string
	}{
		{Config{Kind: "bitbucket", RepositoryURL: repository}, "use github, gitlab"},
		{Config{Kind: GitLab, RepositoryURL: repository}, "need a token"},
		{Config{Kind: GitHub, RepositoryURL: "/srv/acme/web.git"}, "address on its host"},
		{Config{Kind: GitHub, RepositoryURL: "https://ops:1/hunter2@example.com/acme/web"}, "address on its host"},
		{Config{Kind: GitHub, RepositoryURL: "ops:hunter2@example.com/acme/web"}, "address on its host"},
		{Config{Kind: GitHub, RepositoryURL: "https://ops:hunter2@example.com/web"}, "owner/name"},
		{Config{Kind: Gitea, RepositoryURL: "https://example.com/acme/../web"}, "owner/name"},
		{Config{Kind: Gitea, RepositoryURL: repository, APIURL: "example.com"}, "API address"},
		{Config{Kind: Gitea, RepositoryURL: repository, APIURL: "https://hunter2@example.com"}, "without credentials"},
	} {
		_, err := New(c.config)
		wantError(t, err, nil, c.phrase)
	}
}
