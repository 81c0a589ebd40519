package helm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// requirementsFile has the dependencies of a chart of apiVersion v1.
const requirementsFile = "requirements.yaml"

type dependency struct {
	name, version, repository string
	at                        model.Location
}

// dependencies adds those that the top chart, whose files are names, does not vendor.
// Helm and Flux do not look for a dependency's own.
func (g *gatherer) dependencies(names []string) {
	wanted := g.listedIn(requirementsFile, chartutil.ChartfileName)
	if len(wanted) == 0 {
		return
	}
	locked, vendored, before := g.listedIn("Chart.lock", "requirements.lock"), g.vendored(names), len(g.Order)
	for _, d := range wanted {
		if vendored[d.name] {
			continue
		}
		if place := g.dependency(d.lockedBy(locked)); place != "" && !slices.Contains(g.Release.Dependencies, place) {
			g.Release.Dependencies = append(slices.Clip(g.Release.Dependencies), place)
		}
	}
	// Their values take effect before the chart's.
	g.Order = slices.Concat(g.Order[before:], g.Order[:before])
}

// document is nil for a file that is missing or broken.
func (g *gatherer) document(file string) *yamlnav.Cursor {
	if !g.Files.IsFile(file) {
		return nil
	}
	src, err := g.Files.Content(file)
	g.fail(err)
	documents, err := yamlnav.Documents(file, src)
	if g.fail(err); len(documents) == 0 {
		return nil
	}
	return documents[0].Cursor
}

// listedIn reads the dependencies of the first of the top chart's files that has any.
func (g *gatherer) listedIn(names ...string) (list []dependency) {
	for _, name := range names {
		file := path.Join(g.Path, name)
		for item := range g.document(file).At("dependencies").Children() {
			list = append(list, dependency{item.Text("name"), item.Text("version"), item.Text("repository"), model.Location{File: file, Line: item.Line()}})
		}
		if list != nil {
			break
		}
	}
	return list
}

// vendored has the names of the charts under charts. An archive's is taken from its file's.
func (g *gatherer) vendored(names []string) map[string]bool {
	found := map[string]bool{}
	for _, name := range names {
		subchart, rest, ok := inSubchart(name)
		if !ok || isUnused(subchart) {
			continue
		}
		if stem, packed := strings.CutSuffix(subchart, ".tgz"); packed {
			found[withoutVersion(stem)] = true
		} else if rest == chartutil.ChartfileName {
			found[g.document(path.Join(g.Path, name)).Text("name")] = true
		}
	}
	return found
}

func withoutVersion(stem string) string {
	for i, r := range stem {
		if r != '-' {
			continue
		}
		if _, err := semver.StrictNewVersion(strings.TrimPrefix(stem[i+1:], "v")); err == nil {
			return stem[:i]
		}
	}
	return stem
}

// lockedBy gives it the lock's version. As in Flux, that holds even if Chart.yaml has moved on.
func (d dependency) lockedBy(locked []dependency) dependency {
	version := ""
	for _, lock := range locked {
		if lock.name == d.name && (version == "" || chartutil.IsCompatibleRange(d.version, lock.version)) {
			version = lock.version
		}
	}
	d.version = cmp.Or(version, d.version)
	return d
}

// dependency adds one, and returns its folder or archive, if it can be had.
func (g *gatherer) dependency(d dependency) string {
	switch scheme, rest, _ := strings.Cut(d.repository, "://"); scheme {
	case "file":
		place, ok := g.resolve(d.at, path.Join(g.Root.Path, rest))
		if !ok {
			return ""
		}
		if g.Root.Remote == nil {
			g.AlsoScanned = append(g.AlsoScanned, place)
		}
		g.chart(d.at, place)
		return place
	case "http", "https", "oci":
		folder, _, ok := g.Mount(g.fetch, render.Remote{Kind: render.RemoteChart, URL: d.repository, Chart: d.name, Ref: render.Ref{SemVer: d.version}}, d.at)
		if !ok {
			return ""
		}
		g.Add(path.Join(folder, render.FetchedFile), render.AsData)
		return path.Join(folder, render.FetchedFile)
	}
	g.failAt(d.at, "the dependency "+d.name+" is not in the charts folder, and its repository is no file, http, https or oci address")
	return ""
}
