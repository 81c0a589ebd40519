package manifest

import (
	"slices"
	"strings"

	"github.com/intact/intact/internal/model"
)

// ContainerKey turns a key that ends in the very name of one of r's containers
// into the key that is written for it. Other keys stay as they are.
func (r *Resource) ContainerKey(key string) string {
	for _, stem := range []string{model.PrefixFlux + model.SettingTag, model.PrefixIntact + model.SettingManual, model.PrefixIntact + model.SettingFollowDigest} {
		prefix, setting, _ := strings.Cut(stem, "/")
		container, ok := strings.CutPrefix(key, stem)
		if ok && !model.ValidName(setting+container) && slices.ContainsFunc(r.Sites, func(s *Site) bool { return s.Name == container }) {
			return prefix + "/" + model.ContainerSetting(setting, container)
		}
	}
	return key
}

func Filter(set model.AnnotationSet, s *Site) string {
	if len(set) == 0 {
		return ""
	}
	if own := set.All(model.FilterSetting(s.Name)); len(own) > 0 {
		return own[0].Value
	}
	return set.First(model.SettingTag + s.DeclaredName).Value
}
