package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// process sets an image from the command line: in a folder of one file, among 1,000, and among
// 1,000 in overlays.  There Intact also renders the environment. Each is measured against what a person would notice.
func (b bench) process(ctx context.Context) (results []result, err error) {
	for i, row := range []struct {
		work          string
		files, rounds int
		kustomize     bool
		aim           time.Duration
	}{
		{"set-image / the aim", 1, 300, false, 100 * time.Millisecond},
		{"set-image among 1000 files / the aim", 1000, 100, false, 250 * time.Millisecond},
		{"set-image among 1000 files in overlays / the aim", 1000, 20, true, time.Second},
	} {
		b.kustomize = row.kustomize
		bare, err := b.generate(ctx, fmt.Sprint("folder-", i), row.files, 1)
		if err != nil {
			return nil, err
		}
		dir, err := checkout(ctx, bare)
		if err != nil {
			return nil, err
		}
		const a = app(0)
		all, err := interleave(ctx, row.rounds, setsImage(ctx, dir, a, b.intact, "set-image", "--workload", a.id(), "--container", "app", "--image", a.image(1)))
		if err != nil {
			return nil, err
		}
		results = append(results, result{work: row.work, aim: 1, unit: "ms", baseline: milliseconds(row.aim), intact: milliseconds(all[0].percentile(median))})
	}
	return results, nil
}

// setsImage runs a program that must take an app from its first version to its second.
func setsImage(ctx context.Context, dir string, a app, program string, args ...string) trial {
	file := filepath.Join(dir, a.path())
	return func(int) (sample, error) {
		if err := os.WriteFile(file, []byte(a.text(0)), 0o644); err != nil {
			return sample{}, err
		}
		took, err := execute(command(ctx, dir, program, args...))
		if text, _ := os.ReadFile(file); err == nil && !bytes.Contains(text, []byte(a.image(1))) {
			err = fmt.Errorf("%s did not set the image", program)
		}
		return took, err
	}
}
