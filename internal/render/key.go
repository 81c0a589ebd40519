package render

import (
	"cmp"
	"net/url"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/intact/intact/internal/model"
)

// Keys has those that the objects of one build have taken.
type Keys map[string]bool

// Take returns an object's key.
func (taken Keys) Take(o Object) string {
	key := url.PathEscape(cmp.Or(o.Namespace, model.DefaultNamespace) + "_" + strings.ToLower(o.Kind) + "_" + o.Name)
	for group, _ := resid.ParseGroupVersion(o.APIVersion); taken[key]; {
		key += "_" + url.PathEscape(group)
	}
	taken[key] = true
	return key + ".yaml"
}
