package catalog_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/manifest"
	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
)

func TestAffected(t *testing.T) {
	t.Parallel()
	before, after := fixture.Sides("«|# a new line above\n»" + fixture.Deployment("same", "", "a:1") + "---\n" + fixture.Deployment("comment", "", "a:1«| # why»") + "---\n" + fixture.Deployment("«old|new»", "", "a:1"))
	var got []string
	for _, target := range catalog.Affected(fixture.Index(t, fixture.Files{"a.yaml": before}), []model.FileChange{{Path: "a.yaml", Before: []byte(before), After: []byte(after)}}) {
		got = append(got, strings.TrimPrefix(target.Workload, "shop:deployment/"))
	}
	if !slices.Equal(got, []string{"comment", "new", "old"}) {
		t.Errorf("got %v", got)
	}
}

// versions is a change of files in which «old|new» marks each difference. An empty version does not exist.
func versions(marked fixture.Files) (changes []model.FileChange) {
	content := func(text string) []byte {
		if text == "" {
			return nil
		}
		return []byte(text)
	}
	for _, path := range slices.Sorted(maps.Keys(marked)) {
		before, after := fixture.Sides(marked[path])
		changes = append(changes, model.FileChange{Path: path, Before: content(before), After: content(after)})
	}
	return changes
}

func TestCompareImages(t *testing.T) {
	t.Parallel()
	pod := func(name string, containers ...string) string {
		return fixture.Object("v1 Pod", "name: "+name, "spec:\n  containers:\n  - {"+strings.Join(containers, "}\n  - {")+"}\n")
	}
	const one, two, three = "name: app, image: web:1", "name: app, image: web:2", "name: app, image: web:3"
	where := func(r *manifest.Resource) string {
		if r == nil {
			return "none"
		}
		return fmt.Sprintf("%s:%d/%s", r.File, r.Line, r.Name)
	}
	for name, test := range map[string]struct {
		files fixture.Files
		want  []string
	}{
		"no image changes":      {fixture.Files{"a": pod("p", one+"«|, tty: true»")}, nil},
		"no workload":           {fixture.Files{"a": fixture.Object("v1 Service", "name: «a|b»", "")}, nil},
		"containers reordered":  {fixture.Files{"a": "«" + pod("p", one, "name: b, image: b") + "|" + pod("p", "name: b, image: b", one) + "»"}, nil},
		"one container of two":  {fixture.Files{"a": pod("p", one, "name: b, image: b:«1|2»")}, []string{"a:2/p a:2/p [{b 8 b:1 b:2}]"}},
		"container added":       {fixture.Files{"a": pod("p", one) + "«|  - {name: b, image: b:1}\n»"}, []string{"a:2/p a:2/p [{b 8  b:1}]"}},
		"container removed":     {fixture.Files{"a": pod("p", one) + "«  - {name: b, image: b:1}\n|»"}, []string{"a:2/p a:2/p []"}},
		"images swapped":        {fixture.Files{"a": pod("p", "name: a, image: «x|z»", "name: b, image: «z|x»")}, []string{"a:2/p a:2/p [{a 7 x z} {b 8 z x}]"}},
		"becomes an init one":   {fixture.Files{"a": strings.Replace(pod("p", one), "containers", "«containers|initContainers»", 1)}, []string{"a:2/p a:2/p []"}},
		"new":                   {fixture.Files{"a": "«|" + pod("p", one) + "»"}, []string{"none a:2/p [{app 7  web:1}]"}},
		"gone":                  {fixture.Files{"a": "«" + pod("p", one) + "|»"}, []string{"a:2/p none []"}},
		"renamed":               {fixture.Files{"a": pod("«p|q»", one)}, []string{"a:2/p a:2/q [] moves"}},
		"to another file":       {fixture.Files{"a": "«" + pod("p", one) + "|»", "b": "«|" + pod("p", one) + "»"}, []string{"a:2/p b:2/p [] moves"}},
		"moved and released":    {fixture.Files{"a": "«" + pod("p", one) + "|»", "b": "«|" + pod("p", two) + "»"}, []string{"a:2/p none []", "none b:2/p [{app 7  web:2}]"}},
		"moved and copied":      {fixture.Files{"a": pod("«p|q»", one) + "«|" + pod("r", one) + "»"}, []string{"a:2/p a:2/q [] moves", "none a:9/r [{app 14  web:1}]"}},
		"twins change places":   {fixture.Files{"a": pod("p", "«"+one+"|"+two+"»") + pod("p", "«"+two+"|"+one+"»")}, nil},
		"second twin released":  {fixture.Files{"a": pod("p", one) + pod("p", "«"+two+"|"+three+"»")}, []string{"a:9/p a:9/p [{app 14 web:2 web:3}]"}},
		"first twin catches up": {fixture.Files{"a": pod("p", "«"+one+"|"+two+"»") + pod("p", two)}, []string{"a:2/p a:2/p [{app 7 web:1 web:2}]"}},
		"locked twin released":  {fixture.Files{"a": pod("p, annotations: {fluxcd.io/locked: 'true'}", "«"+one+"|"+two+"»") + pod("p", one)}, []string{"a:2/p a:2/p [{app 7 web:1 web:2}]"}},
		"twins swap past a lock": {fixture.Files{"a": pod("p, annotations: {fluxcd.io/locked: 'true'}", "«"+one+"|"+two+"»") + pod("p", "«"+two+"|"+one+"»")},
			[]string{"a:2/p a:2/p [{app 7 web:1 web:2}]", "a:9/p a:9/p [{app 14 web:2 web:1}]"}},
		"only locked":        {fixture.Files{"a": pod("p«|, annotations: {fluxcd.io/locked: 'true'}»", one)}, nil},
		"twin added":         {fixture.Files{"a": pod("p", one) + "«|" + pod("p", two) + "»"}, []string{"a:2/p a:9/p [{app 14 web:1 web:2}]"}},
		"first twin removed": {fixture.Files{"a": "«" + pod("p", one) + "|»" + pod("p", two)}, []string{"a:2/p none []"}},
	} {
		var got []string
		for _, change := range catalog.CompareImages(versions(test.files)) {
			line := fmt.Sprint(where(change.Before), " ", where(change.After), " ", change.Containers())
			if change.Moves() {
				line += " moves"
			}
			got = append(got, line)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestReleasesLeaveOutMoves(t *testing.T) {
	t.Parallel()
	moved := fixture.Deployment("moved", "", "a:1") + "---\n"
	got := catalog.Releases(versions(fixture.Files{
		"a.yaml": "«" + moved + fixture.Deployment("web", "", "web:1") + "|»",
		"b.yaml": "«|" + moved + fixture.Deployment("web", "", "web:2") + "»",
	}))
	if want := []catalog.Release{{Workload: fixture.Web, File: "b.yaml", Container: "app", From: "web:1", To: "web:2"}}; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
