package model_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/model"
)

func TestPathsCover(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ written, covered, others string }{
		{"prod prod/ ./prod /prod prod/** /prod/**/", "prod prod/a.yaml prod/eu/a.yaml", ". Prod/a.yaml production/a.yaml apps/prod/a.yaml"},
		{". ./ / ** ./**", ". a.yaml prod/a.yaml", ""},
		{"**/prod **/prod/**", "prod prod/a.yaml apps/eu/prod/a.yaml", ". apps/preprod/a.yaml apps/Prod/a.yaml"},
		{"apps/*/eu apps/w?b/eu apps/[v-x]eb/eu apps/[^a]*/eu", "apps/web/eu/a.yaml", "apps/eu apps/a/b/eu/a.yaml apps/web/EU/a.yaml"},
		{"*", "a.yaml prod/a.yaml", "."},
		{"apps/{eu,us} {apps/eu/**,apps/us}", "apps/eu/a.yaml apps/us/a.yaml", "apps/asia/a.yaml apps"},
		{"apps/{eu,us}", "apps/{eu,us}/a.yaml", ""},
		{"{{name}} {{name}}* {{na*", "{{name}}/a.yaml", "name/a.yaml"},
		{"[!a]*", "apps/a.yaml !/a.yaml", "prod/a.yaml"},
	} {
		for written := range strings.FieldsSeq(test.written) {
			paths, err := model.NewPaths([]string{written})
			if err != nil {
				t.Fatal(err)
			}
			for file := range strings.FieldsSeq(test.covered + " " + test.others) {
				if want := slices.Contains(strings.Fields(test.covered), file); paths.Covers(file) != want {
					t.Errorf("%s covers %s: %t", written, file, !want)
				}
			}
		}
	}
}

func TestBadPaths(t *testing.T) {
	t.Parallel()
	for written, says := range map[string]string{
		"": "not a path", "../prod": "not a path", `apps\prod`: "not a path",
		"[a": "not a valid pattern", "**.yaml": "not a valid pattern", "prod**": "not a valid pattern",
		strings.Repeat("{a,b}", 100): "limit of 256",
	} {
		if _, err := model.NewPaths([]string{written}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v, want %q", written, err, says)
		}
	}
}
