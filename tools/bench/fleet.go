package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const filesPerFolder = 100

// app is a generated file with one workload.
type app int

func (a app) namespace() string { return fmt.Sprintf("team-%d", a/filesPerFolder) }
func (a app) id() string        { return fmt.Sprintf("%s:deployment/app-%d", a.namespace(), a) }
func (a app) path() string      { return fmt.Sprintf("apps/%s/app-%d.yaml", a.namespace(), a) }

func (a app) image(version int) string {
	return fmt.Sprintf("registry.example.com/%s/app-%d:1.%d.0", a.namespace(), a, version)
}

// spread picks the app of a round, far from that of the round before.
func spread(round, files int) app { return app(round * 7919 % files) }

func (a app) text(version int) string {
	automation := ""
	if a%4 == 0 {
		automation = "    fluxcd.io/automated: \"true\"\n    fluxcd.io/tag.app: semver:^1.0\n"
	}
	return fmt.Sprintf(`# Owned by %[2]s.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%[1]d
  namespace: %[2]s
  annotations:
    example.com/owner: %[2]s
%[4]sspec:
  replicas: 2  # peak
  selector:
    matchLabels: {app: app-%[1]d}
  template:
    metadata:
      labels: {app: app-%[1]d}
    spec:
      containers:
      - name: app
        image: %[3]s
        args: ["--port", "8080"]
        env:
        - name: MODE
          value: 'live'
        resources:
          requests:
            cpu: 100m
            memory: 128Mi

      - name: proxy
        image: registry.example.com/proxy:2.1.0
---
apiVersion: v1
kind: Service
metadata:
  name: app-%[1]d
  namespace: %[2]s
spec:
  selector: {app: app-%[1]d}
  ports:
  - port: 80
    targetPort: 8080
`, a, a.namespace(), a.image(version), automation)
}

// generate makes a bare repository. Its first commit adds the files, and each later one changes an image.
func (b bench) generate(ctx context.Context, name string, files, commits int) (string, error) {
	dir := filepath.Join(b.dir, name+".git")
	stream, feed := io.Pipe()
	defer stream.Close()
	go func() { feed.CloseWithError(b.writeHistory(feed, files, commits)) }()
	fastImport := command(ctx, dir, "git", "fast-import", "--quiet")
	fastImport.Stdin = stream
	_, err := execute(command(ctx, "", "git", "init", "--bare", "--initial-branch=main", dir), fastImport)
	return dir, err
}

func (b bench) writeHistory(to io.Writer, files, commits int) error {
	w := bufio.NewWriter(to)
	commit := func(number int, message string) {
		fmt.Fprintf(w, "commit refs/heads/main\ncommitter Bench <bench@example.com> %d +0000\ndata %d\n%s\n", 1_600_000_000+number*600, len(message), message)
	}
	put := func(path, text string) { fmt.Fprintf(w, "M 100644 inline %s\ndata %d\n%s\n", path, len(text), text) }
	commit(0, "Add the apps")
	for a := range app(files) {
		put(a.path(), a.text(0))
		if b.kustomize && a%filesPerFolder == 0 {
			put("apps/"+a.namespace()+"/kustomization.yaml", kustomization(a))
		}
	}
	for number := 1; number < commits; number++ {
		a := spread(number, files)
		commit(number, "Release "+a.image(number))
		put(a.path(), a.text(number))
	}
	return w.Flush()
}

func kustomization(first app) string {
	var text strings.Builder
	text.WriteString("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n")
	for a := first; a < first+filesPerFolder; a++ {
		fmt.Fprintf(&text, "- app-%d.yaml\n", a)
	}
	return text.String()
}

// checkout clones a repository beside it.
func checkout(ctx context.Context, bare string) (string, error) {
	dir := strings.TrimSuffix(bare, ".git")
	_, err := execute(command(ctx, "", "git", "clone", bare, dir))
	return dir, err
}

// release commits a new image in a checkout and pushes it, as a person would with git.
func release(ctx context.Context, dir string, a app, version int) (sample, error) {
	if err := os.WriteFile(filepath.Join(dir, a.path()), []byte(a.text(version)), 0o644); err != nil {
		return sample{}, err
	}
	git := func(args ...string) *exec.Cmd { return command(ctx, dir, "git", args...) }
	return execute(git("fetch"), git("add", a.path()), git("commit", "-m", "Release "+a.image(version)), git("push"))
}
