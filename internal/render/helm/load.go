package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/yamlsrc"
)

// source is a path of the job and, if that is an archive, one within it.
type source struct {
	file, inside string
	packed       bool
}

func (s source) join(name string) source {
	if s.packed {
		s.inside = path.Join(s.inside, name)
	} else {
		s.file = path.Join(s.file, name)
	}
	return s
}

func (s source) String() string {
	if isFetchedArchive(s.file) {
		return path.Join(path.Dir(s.file), s.inside)
	}
	return path.Join(s.file, s.inside)
}

// maxNesting is how deep subcharts may go. An archive can contain itself.
const maxNesting = 16

// load reads the job's chart with all its dependencies.
func (b *build) load() (*chart.Chart, error) {
	files, err := filetree.List(b.Files)
	if err != nil {
		return nil, err
	}
	top, err := b.loadPlace(files, b.Path)
	if err != nil {
		return nil, err
	}
	for _, place := range b.Release.Dependencies {
		sub, err := b.loadPlace(files, place)
		if err != nil {
			return nil, err
		}
		top.AddDependency(sub)
	}
	for _, d := range top.Metadata.Dependencies {
		var versions []string
		for _, sub := range top.Dependencies() {
			if sub.Name() == d.Name {
				versions = append(versions, sub.Metadata.Version)
			}
		}
		if versions == nil {
			return nil, fmt.Errorf("the chart lacks its dependency %s", d.Name)
		}
		if d.Version != "" && !slices.ContainsFunc(versions, func(v string) bool { return chartutil.IsCompatibleRange(d.Version, v) }) {
			b.note("The chart asks for %s %s, but %s is vendored or locked, and is rendered.", d.Name, d.Version, versions[0])
		}
	}
	return top, nil
}

func (b *build) loadPlace(files *filetree.Listing, place string) (*chart.Chart, error) {
	if packed, ok := b.Files[place]; ok {
		return b.loadArchive(source{file: place}, packed, 0)
	}
	names, err := filesOf(files, place)
	if err != nil {
		return nil, err
	}
	content := filetree.Memory{}
	for _, name := range names {
		content[name] = b.Files[path.Join(place, name)]
	}
	return b.loadFiles(source{file: place}, content, 0)
}

// loadFiles takes subcharts apart itself, since Helm's loader adds them in a random order and has no limit over nested archives.
func (b *build) loadFiles(at source, files filetree.Memory, depth int) (*chart.Chart, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("%s: subcharts are nested past the limit of %d", at.file, maxNesting)
	}
	var own []*archive.BufferedFile
	subcharts := map[string]filetree.Memory{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch subchart, rest, ok := inSubchart(name); {
		case !ok:
			own = append(own, &archive.BufferedFile{Name: name, Data: bytes.TrimPrefix(files[name], []byte(yamlsrc.BOM))})
		case isUnused(subchart):
		case subcharts[subchart] == nil:
			subcharts[subchart] = filetree.Memory{rest: files[name]}
		default:
			subcharts[subchart][rest] = files[name]
		}
	}
	c, err := loader.LoadFiles(own)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", at, withoutYAML(err))
	}
	for _, file := range slices.Concat(c.Templates, c.Files) {
		b.sources[file] = at.join(file.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(subcharts)) {
		var sub *chart.Chart
		if at := at.join("charts/" + name); path.Ext(name) == ".tgz" {
			sub, err = b.loadArchive(at, subcharts[name][""], depth+1)
		} else {
			sub, err = b.loadFiles(at, subcharts[name], depth+1)
		}
		if err != nil {
			return nil, err
		}
		c.AddDependency(sub)
	}
	return c, nil
}

// maxUnpacked is the most bytes that all of a chart's archives may hold together. It is Helm's limit for one.
const maxUnpacked = 100 << 20

func (b *build) loadArchive(at source, packed []byte, depth int) (*chart.Chart, error) {
	files, err := b.unpack(packed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	at.packed = true
	return b.loadFiles(at, files, depth)
}

// unpack returns the files of an archive, without the folder that they are all in.
func (b *build) unpack(packed []byte) (filetree.Memory, error) {
	const headerSize = 512
	damaged := errors.New("it is not a chart's archive, or is damaged")
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, damaged
	}
	files := filetree.Memory{}
	for entries := tar.NewReader(unzipped); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, damaged
		}
		name := strings.ReplaceAll(header.Name, `\`, "/")
		if path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..") {
			return nil, errors.New(`the archive has a path that is absolute or has ".." in it`)
		}
		if b.unpacked += headerSize + min(max(header.Size, 0), maxUnpacked); b.unpacked > maxUnpacked {
			return nil, fmt.Errorf("unpacked, the chart is past the limit of %d MiB", maxUnpacked>>20)
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		content := make([]byte, header.Size)
		if _, err := io.ReadFull(entries, content); err != nil {
			return nil, damaged
		}
		_, name, _ = strings.Cut(name, "/")
		files[path.Clean(name)] = content
	}
}
