package model_test

import (
	"testing"

	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
)

func TestParseImage(t *testing.T) {
	t.Parallel()
	for ref, want := range map[string]model.ImageRef{
		"nginx":              {Name: "nginx"},
		"localhost:5000/web": {Name: "localhost:5000/web"},
		"[::1]:5000/web:1":   {Name: "[::1]:5000/web", Tag: "1"},
		"r.io:5000/o/web:1.10@" + fixture.DigestA: {Name: "r.io:5000/o/web", Tag: "1.10", Digest: fixture.DigestA},
	} {
		if got, err := model.ParseImage(ref); got != want || err != nil || got.String() != ref {
			t.Errorf("%s: %+v, %v", ref, got, err)
		}
	}
	for ref, phrase := range map[string]string{
		"": "no image", "https://r.io/web": "scheme", "web: 1": "white space", "web:1+2": "a tag has", "web@sha256:ab": "64 lowercase", "web:": "name[:tag]",
	} {
		_, err := model.ParseImage(ref)
		fixture.WantRefusal(t, err, model.ReasonInvalid, phrase)
	}
	if !model.SameRepository("nginx:1", "index.docker.io/library/nginx@"+fixture.DigestA) || model.SameRepository("nginx", "r.io/nginx") || model.SameRepository(":1", ":2") {
		t.Error("SameRepository is wrong")
	}
}
