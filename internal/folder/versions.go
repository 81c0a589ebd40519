package folder

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/yamlsrc"
)

// Range names two versions of the checkout.
type Range struct {
	// From is a revision, or "" for HEAD. To is a revision, or "" for the work tree.
	From, To string
	// Staged puts the index in the place of the work tree.
	Staged bool
	// SinceParting starts at the last commit that From and To share.
	SinceParting bool
}

// versions is a resolved range. Its paths start at the checkout's root, and are not
// limited to the folder, so that an object that leaves the folder is seen to have moved.
type versions struct {
	*gitrepo.Local
	folder   *Folder
	from, to gitrepo.Version
	// paths has the files of both versions, and charts their Chart.yaml files.
	paths, charts []string
}

func (f *Folder) openVersions(ctx context.Context, r Range) (*versions, error) {
	local, err := gitrepo.OpenLocal(ctx, f.root)
	if err != nil {
		return nil, err
	}
	v := &versions{Local: local, folder: f}
	if err := v.resolve(ctx, r); err != nil {
		local.Close()
		return nil, err
	}
	return v, nil
}

func (v *versions) resolve(ctx context.Context, r Range) (err error) {
	if r.From == "" || r.From == "HEAD" && r.To == "" {
		v.from, err = v.Head(ctx)
	} else {
		v.from, err = v.Resolve(ctx, r.From)
	}
	if err != nil {
		return err
	}
	var unstaged []string
	v.to = v.Staged()
	if r.To != "" {
		v.to, err = v.Resolve(ctx, r.To)
	} else if !r.Staged {
		unstaged, err = v.Unstaged(ctx)
	}
	if err == nil && r.SinceParting {
		v.from, err = v.MergeBase(ctx, v.from, v.to)
	}
	if err != nil {
		return err
	}
	older, oldErr := v.Paths(ctx, v.from)
	newer, newErr := v.Paths(ctx, v.to)
	v.paths = slices.Concat(older, newer, unstaged)
	v.charts = slices.DeleteFunc(slices.Clone(v.paths), func(name string) bool { return path.Base(name) != "Chart.yaml" })
	if err := cmp.Or(oldErr, newErr); err != nil || len(unstaged) == 0 {
		return err
	}
	isManifest, err := v.manifestsAmong(ctx, unstaged)
	if err != nil {
		return err
	}
	v.to, err = v.WorkTree(ctx, slices.DeleteFunc(unstaged, func(name string) bool { return !isManifest(name) }))
	return err
}

// names is a tree of empty files: which of them are manifests depends on their paths alone.
type names []manifest.File

func (n names) Files() ([]manifest.File, error) { return n, nil }
func (names) Read(string) ([]byte, error)       { return nil, nil }

// manifestsAmong tells the paths that Intact reads, from the root or from the folder, which may be a dot-folder.
func (v *versions) manifestsAmong(ctx context.Context, paths []string) (func(string) bool, error) {
	var fromRoot, fromFolder names
	for _, name := range slices.Concat(paths, v.charts) {
		fromRoot = append(fromRoot, manifest.File{Path: name})
		if inside, ok := strings.CutPrefix(name, v.folder.prefix+"/"); ok {
			fromFolder = append(fromFolder, manifest.File{Path: inside})
		}
	}
	ofRoot, rootErr := new(manifest.Indexer).Index(ctx, fromRoot)
	ofFolder, folderErr := new(manifest.Indexer).Index(ctx, fromFolder)
	return func(name string) bool {
		inside, ok := strings.CutPrefix(name, v.folder.prefix+"/")
		return ofRoot.IsManifest(name) || ok && ofFolder.IsManifest(inside)
	}, cmp.Or(rootErr, folderErr)
}

// changed reads the manifests that differ between two versions, as git stores them.
// It also returns the paths of those that are too large to read.
func (v *versions) changed(ctx context.Context, from, to gitrepo.Version) (files []changedFile, tooLarge []string, err error) {
	differences, err := v.Differences(ctx, from, to)
	if err != nil {
		return nil, nil, err
	}
	var paths, hashes []string
	for _, d := range differences {
		paths = append(paths, d.Path)
	}
	isManifest, err := v.manifestsAmong(ctx, paths)
	if err != nil {
		return nil, nil, err
	}
	differences = slices.DeleteFunc(differences, func(d gitrepo.Difference) bool { return !isManifest(d.Path) })
	for _, d := range differences {
		hashes = append(hashes, strings.Fields(d.Before+" "+d.After)...)
	}
	contents, err := v.Contents(ctx, hashes, yamlsrc.MaxFileSize)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range differences {
		file := diff.File{Path: d.Path, Before: contents[d.Before], After: contents[d.After]}
		if d.Before != "" && file.Before == nil || d.After != "" && file.After == nil {
			tooLarge = append(tooLarge, d.Path)
		} else {
			files = append(files, changedFile{file, d.Before})
		}
	}
	return files, tooLarge, nil
}

type changedFile struct {
	diff.File
	oldBlob string
}

// covers reports whether a path from the root is the folder's business.
func (f *Folder) covers(name string) bool {
	return name == manifest.SettingsFile || within(name, f.prefix)
}

func within(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// FromHere restates a path from the checkout's root as one from the folder.
func (f *Folder) FromHere(name string) string {
	// Both paths are relative and clean, so there is always a way.
	name, _ = filepath.Rel(f.prefix, name)
	return filepath.ToSlash(name)
}
