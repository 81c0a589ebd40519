// Fidelity prints a Markdown table of how often kyaml, yq and Intact change
// bytes that they were not asked to change, for the YAML files under a folder.
//
//	go run ./tools/fidelity DIR
//
// It writes no file. yq is mikefarah's, version 4, from PATH; without it, its
// row says that it was not measured. Any differing byte counts, harmless or not.
package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

func main() {
	if len(os.Args) != 2 || strings.HasPrefix(os.Args[1], "-") {
		fmt.Fprintln(os.Stderr, "usage: go run ./tools/fidelity DIR")
		os.Exit(2)
	}
	if err := run(os.Stdout, os.DirFS(os.Args[1]), []tool{kyamlTool(), yqTool(), intactTool()}); err != nil {
		fmt.Fprintf(os.Stderr, "fidelity: %s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
}

func run(out io.Writer, folder fs.FS, tools []tool) error {
	t := newTable(tools)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch ext := path.Ext(name); {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.Type().IsRegular() || ext != ".yaml" && ext != ".yml":
			return nil
		}
		src, err := fs.ReadFile(folder, name)
		if err == nil {
			t.measure(src)
		}
		return err
	})
	if err != nil {
		return err
	}
	if t.files == 0 {
		return errors.New("no .yaml or .yml file is here; name a folder of manifests")
	}
	_, err = io.WriteString(out, t.markdown())
	return err
}
