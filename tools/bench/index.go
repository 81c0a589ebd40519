package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/yamlsrc"
)

// index reads a commit from the clone, as the server does after a fetch.
func (b bench) index(ctx context.Context) (results []result, err error) {
	for _, files := range []int{1000, 10_000} {
		all, err := b.indexTrials(ctx, files)
		if err != nil {
			return nil, err
		}
		results = append(results,
			compare(fmt.Sprintf("cold index of %d files / kyaml on one thread", files), 0.7, median, all[0], all[1]),
			compare(fmt.Sprintf("index of %d files after a commit / cold", files), 0.02, median, all[1], all[2]))
	}
	return results, nil
}

func (b bench) indexTrials(ctx context.Context, files int) ([]series, error) {
	const rounds = 7
	bare, err := b.generate(ctx, fmt.Sprint("files-", files), files, rounds+2)
	if err != nil {
		return nil, err
	}
	git, err := gitrepo.Open(ctx, gitrepo.Config{Location: bare, CacheDir: filepath.Join(b.dir, "clones")})
	if err != nil {
		return nil, err
	}
	log, err := command(ctx, bare, "git", "rev-list", "--reverse", "main").Output()
	if err != nil {
		return nil, err
	}
	commits := strings.Fields(string(log))
	// The trial of round n reads the commit after the nth.
	reading := func(work func(commitTree) error) trial {
		return func(round int) (sample, error) {
			runtime.GC() // so that no trial pays for another's garbage
			return timed(os.Getpid(), func() error {
				snapshot, err := git.Snapshot(commits[round+1])
				if err != nil {
					return err
				}
				defer snapshot.Close()
				return work(commitTree{Snapshot: snapshot})
			})
		}
	}
	indexWith := func(indexer *catalog.Indexer, tree commitTree) error {
		index, err := indexer.Index(ctx, tree)
		if err == nil && len(index.Workloads) != files {
			err = fmt.Errorf("found %d workloads of %d", len(index.Workloads), files)
		}
		return err
	}
	var warm catalog.Indexer
	return interleave(ctx, rounds,
		reading(commitTree.parseAll),
		reading(func(tree commitTree) error { return indexWith(new(catalog.Indexer), tree) }),
		reading(func(tree commitTree) error { return indexWith(&warm, tree) }))
}

type commitTree struct{ *gitrepo.Snapshot }

func (t commitTree) Files() ([]filetree.File, error) {
	entries, err := t.Snapshot.Files()
	files := make([]filetree.File, len(entries))
	for i, entry := range entries {
		files[i] = filetree.File{Path: entry.Path, Version: entry.Blob}
	}
	return files, err
}

func (t commitTree) Read(path string) ([]byte, error) {
	return t.Snapshot.Read(path, yamlsrc.MaxFileSize)
}

func (t commitTree) parseAll() error {
	files, err := t.Files()
	if err != nil {
		return err
	}
	for _, file := range files {
		src, err := t.Read(file.Path)
		if err != nil {
			return err
		}
		if _, err := parseWithKyaml(src); err != nil {
			return err
		}
	}
	return nil
}
