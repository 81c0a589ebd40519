package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/config"
)

const (
	repository = "repositories:\n- name: fleet\n  url: https://git.example.com/fleet.git\n  branch: main\n"
	login      = "login:\n  proxy: {trusted: [10.0.0.7]}\n"
	whole      = `# The production server.
repositories:
- name: fleet
  url: https://git.example.com/fleet.git
  branch: main
  # Rotated every month.
  credentials: {token: {file: token}, caFile: ca.pem}
  signing: {keyFile: keys/signing}
  pullRequests: {host: gitea}
- {name: local, url: ../local.git, branch: main}
login:
  sessionLifetime: 90m
  proxy: {trusted: [10.0.0.7, "fd00::/8"]}
roles:
- {role: operator, groups: [shop], repositories: [fleet], paths: [apps/shop]}
`
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "token"), "hunter2")
	load := func(text string) *config.File {
		t.Helper()
		file, err := config.Load(write(t, filepath.Join(dir, "intact.yaml"), text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		return file
	}
	want := load(whole)
	fleet := want.Repositories[0]
	got := []string{fleet.URL, fleet.Credentials.CAFile, fleet.Signing.KeyFile, want.Repositories[1].URL, want.Login.Proxy.Trusted[0].String()}
	if !reflect.DeepEqual(got, []string{
		"https://git.example.com/fleet.git", filepath.Join(dir, "ca.pem"), filepath.Join(dir, "keys/signing"), filepath.Join(dir, "../local.git"), "10.0.0.7/32",
	}) || want.Login.SessionLifetime != 90*time.Minute {
		t.Errorf("got %q and %s", got, want.Login.SessionLifetime)
	}
	for name, text := range map[string]string{
		"CRLF and BOM":          "\uFEFF" + strings.ReplaceAll(whole, "\n", "\r\n"),
		"no final newline":      strings.TrimSpace(whole),
		"tabs before comments":  "\uFEFF\t" + strings.Replace(whole, "  # Rotated", "\t\r\n\t# Rotated", 1),
		"markers at both ends":  "---\n" + whole + "---\n",
		"a comment after a tab": strings.Replace(whole, "main\n", "main\t# protected\n", 1),
	} {
		if got := load(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got := load("# Nothing yet.\n"); !reflect.DeepEqual(got, &config.File{}) {
		t.Errorf("an empty file gives %+v", got)
	}
}

func TestAFaultNamesItsPlace(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		repository + "  pullRequest: {host: gitea}\n":                     `line 5: unknown key "pullRequest"`,
		repository + "  credentials: {token: hunter2}\n":                  "line 5: a secret is not written here",
		repository + "  credentials: {token: {file: gone}}\n":             "repository fleet: token: open ",
		repository + "  credentials: {token: {env: INTACT_TEST_UNSET}}\n": "the variable INTACT_TEST_UNSET is empty",
		repository + "  branch: next\n":                                   "line 5",
		repository + "  pullRequests: {host: forgejo}\n":                  "repository fleet: the host of pullRequests",
		repository + "  pullRequests:\n":                                  "line 5: pullRequests has no value",
		repository + "  committer: {name: Bot}\n":                         "repository fleet: committer needs a name and an email",
		repository + "  signing: {}\n":                                    "repository fleet: ssh and signing each need a keyFile",
		repository + "- {name: fleet, url: x, branch: y}\n":               "repository fleet: another repository has this name",
		repository + "- {url: x}\n":                                       "repository 2: name is needed",
		repository + "---\n" + login:                                      "one document",
		"repositories: {name: fleet}\n":                                   "line 1: this must be a list",
		"login:\n\toidc: {}\n":                                            "line 2",
		"login: {sessionLifetime: 3d}\n":                                  "line 1: this must be a duration",
		"login:\n  proxy: {trusted: [0.0.0.0/0]}\n":                       "line 2",
		"login:\n  oidc: {issuer: id.example.com, clientID: intact}\n":    "login: oidc needs issuer",
		login: "login and roles need each other",
		login + "roles:\n- {role: owner, groups: [a]}\n":                               "role 1: the role is viewer, operator or admin",
		login + "roles:\n- {role: admin, groups: [a], paths: []}\n":                    "role 1: an empty list",
		login + "roles:\n- role: admin\n  groups: [a]\n  paths:\n":                     "line 6: paths has no value",
		login + "roles:\n- role: admin\n  groups: [a]\n  paths:\n  -\n":                "line 7: an entry has no value",
		repository + login + "roles:\n- {role: admin, groups: [a], repositories: [b]}": `role 1: there is no repository named "b"`,
	} {
		path := write(t, filepath.Join(t.TempDir(), "intact.yaml"), text)
		_, err := config.Load(path)
		if err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestASecretIsReadAfresh(t *testing.T) {
	t.Parallel()
	secret := &config.Secret{File: filepath.Join(t.TempDir(), "token")}
	for text, want := range map[string]string{"first": "first", "\uFEFFsecond\r\n": "second"} {
		write(t, secret.File, text)
		if got, err := secret.Read(); got != want {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}
