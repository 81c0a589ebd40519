package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// process sets an image from the command line: in a folder of one file, among 1,000, and among
// 1,000 in overlays. There Intact also renders the environment, and yq has no such work to compare.
func (b bench) process(ctx context.Context) (results []result, err error) {
	for i, row := range []struct {
		work          string
		files, rounds int
		kustomize     bool
	}{
		{"set-image / yq -i", 1, 300, false},
		{"set-image among 1000 files / yq -i", 1000, 100, false},
		{"set-image among 1000 files in overlays / yq -i", 1000, 20, true},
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
		all, err := interleave(ctx, row.rounds,
			setsImage(ctx, dir, a, "yq", "-i", fmt.Sprintf(`(select(.kind == "Deployment") | .spec.template.spec.containers[] | select(.name == "app")).image = %q`, a.image(1)), a.path()),
			setsImage(ctx, dir, a, b.intact, "set-image", "--workload", a.id(), "--container", "app", "--image", a.image(1)))
		if err != nil {
			return nil, err
		}
		results = append(results, compare(row.work, 1, median, all[0], all[1]))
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
