package handlers

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/web"
)

func (s *Server) listImages(c echo.Context) error {
	search := c.QueryParam("q")
	images := imageUses(repo(c).View().Index.Workloads, strings.ToLower(strings.TrimSpace(search)))
	return s.render(c, http.StatusOK, web.Images(search, web.Paginate(images, numberParam(c, "page"))))
}

// imageUses groups containers by image repository, then by version. A
// reference that is not valid, such as one with a variable, is left out:
// nothing can be released to it by name.
func imageUses(workloads []model.Workload, search string) []web.ImageUse {
	type version struct{ repository, tag, digest string }
	var uses []web.ImageUse
	useAt, versionAt := map[string]int{}, map[version]int{}
	for _, w := range workloads {
		seen := map[version]bool{}
		for _, container := range w.Containers {
			image, err := model.ParseImage(container.Image)
			if err != nil || !strings.Contains(strings.ToLower(container.Image), search) {
				continue
			}
			key := version{image.Repository(), image.Tag, image.Digest}
			if seen[key] {
				continue
			}
			seen[key] = true
			if _, known := useAt[key.repository]; !known {
				useAt[key.repository] = len(uses)
				uses = append(uses, web.ImageUse{Name: image.Name})
			}
			use := &uses[useAt[key.repository]]
			if _, known := versionAt[key]; !known {
				versionAt[key] = len(use.Versions)
				use.Versions = append(use.Versions, web.VersionUse{Reference: container.Image})
			}
			users := &use.Versions[versionAt[key]].Workloads
			*users = append(*users, w)
		}
	}
	slices.SortFunc(uses, func(a, b web.ImageUse) int { return cmp.Compare(a.Name, b.Name) })
	return uses
}
