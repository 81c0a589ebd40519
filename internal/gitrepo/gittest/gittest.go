// Package gittest makes real git repositories for tests, with the git program alone, so that it is an independent
// judge of what Intact pushes. The user's git configuration has no effect on it.
package gittest

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Remote is a bare repository whose default branch is main.
type Remote struct {
	Path string
}

// New makes a repository with one commit of the files, which map paths to contents. It ends with the test.
func New(t testing.TB, files map[string]string) *Remote {
	t.Helper()
	r := &Remote{Path: filepath.Join(t.TempDir(), "manifests.git")}
	Run(t, filepath.Dir(r.Path), "init", "--quiet", "--bare", "--template=", "--initial-branch=main", r.Path)
	// Pushes from the code under test do see the user's configuration, and must not start background work.
	config := fmt.Sprintf("[core]\n\thooksPath = %q\n[receive]\n\tautogc = false\n", filepath.ToSlash(filepath.Join(r.Path, "hooks")))
	appendFile(t, filepath.Join(r.Path, "config"), config)
	r.commit(t, "Add the manifests", "", files)
	return r
}

// Commit adds or replaces files on main as another writer would, and returns the new tip. It runs no hooks.
func (r *Remote) Commit(t testing.TB, message string, files map[string]string) (hash string) {
	t.Helper()
	return r.commit(t, message, "from refs/heads/main^0\n", files)
}

// Remove deletes files from main as another writer would, and returns the new tip.
func (r *Remote) Remove(t testing.TB, message string, paths ...string) (hash string) {
	t.Helper()
	var commands strings.Builder
	commands.WriteString("from refs/heads/main^0\n")
	for _, path := range paths {
		commands.WriteString("D " + quote(path) + "\n")
	}
	return r.commit(t, message, commands.String(), nil)
}

// commit goes through fast-import, which stores the exact bytes whatever .gitattributes and .gitignore say.
func (r *Remote) commit(t testing.TB, message, commands string, files map[string]string) string {
	t.Helper()
	var stream strings.Builder
	message = strings.TrimSuffix(message, "\n") + "\n"
	fmt.Fprintf(&stream, "commit refs/heads/main\nmark :1\ncommitter ops <ops@example.com> %d +0000\ndata %d\n%s%s", time.Now().Unix(), len(message), message, commands)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", quote(path), len(files[path]), files[path])
	}
	stream.WriteString("\nget-mark :1\n")
	return strings.TrimSpace(run(t, r.Path, stream.String(), "fast-import", "--quiet"))
}

func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}

// Read returns a file's exact content on main.
func (r *Remote) Read(t testing.TB, path string) string {
	t.Helper()
	return run(t, r.Path, "", "cat-file", "blob", "refs/heads/main:"+path)
}

// Tip returns the hash of main.
func (r *Remote) Tip(t testing.TB) string {
	t.Helper()
	return r.Git(t, "rev-parse", "refs/heads/main")
}

// Git runs git in the repository, as Run does.
func (r *Remote) Git(t testing.TB, args ...string) string {
	t.Helper()
	return Run(t, r.Path, args...)
}

// Hook installs a hook, such as pre-receive. A script without a "#!" line is run by sh; an empty one removes the hook.
func (r *Remote) Hook(t testing.TB, name, script string) {
	t.Helper()
	hook := filepath.Join(r.Path, "hooks", name)
	check(t, os.RemoveAll(hook))
	if script == "" {
		return
	}
	if !strings.HasPrefix(script, "#!") {
		script = "#!/bin/sh\n" + script
	}
	check(t, os.MkdirAll(filepath.Dir(hook), 0o755))
	// A child of a parallel test could inherit a file that we write, and Linux will not run a file that is open
	// for writing. So another process writes it.
	write := exec.Command("sh", "-c", `cat >"$1" && chmod +x "$1"`, "sh", hook)
	write.Stdin = strings.NewReader(script + "\n")
	check(t, write.Run())
}

// Clone returns the path of a new checkout of main.
func (r *Remote) Clone(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "manifests")
	Run(t, filepath.Dir(dir), "clone", "--quiet", "--template=", "--config", "core.autocrlf=false", r.Path, dir)
	return dir
}

// Run runs git in a folder and returns its output without the final newline. A failure ends the test.
func Run(t testing.TB, dir string, args ...string) string {
	t.Helper()
	return strings.TrimSuffix(run(t, dir, "", args...), "\n")
}

// Env is the environment in which Run runs git: no outside configuration, and "ops" as the author.
func Env() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	return append(env, "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "XDG_CONFIG_HOME="+os.DevNull,
		"GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true",
		"GIT_AUTHOR_NAME=ops", "GIT_AUTHOR_EMAIL=ops@example.com", "GIT_COMMITTER_NAME=ops", "GIT_COMMITTER_EMAIL=ops@example.com")
}

func run(t testing.TB, dir, stdin string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, Env(), strings.NewReader(stdin), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s%s", strings.Join(args, " "), err, output, &stderr)
	}
	return string(output)
}

// ReadDir returns the regular files under dir, outside .git, keyed by their paths below prefix, which may be "".
func ReadDir(t testing.TB, dir, prefix string) map[string]string {
	t.Helper()
	files := map[string]string{}
	root := os.DirFS(dir)
	check(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Name() == ".git" || !entry.Type().IsRegular():
			return nil
		}
		content, err := fs.ReadFile(root, name)
		files[path.Join(prefix, name)] = string(content)
		return err
	}))
	return files
}

func appendFile(t testing.TB, path, text string) {
	t.Helper()
	old, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, append(old, text...), 0o644))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
