package manifest

import (
	"strings"

	"github.com/intact/intact/internal/yamlnav"
)

const (
	// LocalConfigKey is the annotation of an object that never reaches a cluster.
	LocalConfigKey    = "config.kubernetes.io/local-config"
	serviceUserPrefix = "system:serviceaccount:"
)

// ObjectKey identifies an object as a reference does.
type ObjectKey struct {
	GroupKind
	Namespace, Name string
}

// objectRef is a value that names an object in a namespace.
type objectRef struct {
	// To has no namespace when a RoleBinding's subject leaves it implied.
	To    ObjectKey
	Field *Field
	// The namespace is between these in the field's value.
	Prefix, Suffix string
}

func (s *scanner) scanReferences(c *yamlnav.Cursor, r *Resource) {
	add := func(mapping *yamlnav.Cursor, kind string) {
		if name := mapping.Text("name"); name != "" {
			f := s.fieldAt(mapping, "namespace")
			r.References = append(r.References, objectRef{To: ObjectKey{GroupKind{"", kind}, f.Value, name}, Field: f})
		}
	}
	switch {
	case r.is(groupRBAC, "RoleBinding") || r.is(groupRBAC, "ClusterRoleBinding"):
		for subject := range c.At("subjects").Children() {
			account, isAccount := strings.CutPrefix(subject.Text("name"), serviceUserPrefix)
			namespace, name, complete := strings.Cut(account, ":")
			if kind := subject.Text("kind"); kind == "ServiceAccount" {
				add(subject, kind)
			} else if kind == "User" && isAccount && complete {
				r.References = append(r.References, objectRef{
					To:    ObjectKey{GroupKind{"", "ServiceAccount"}, namespace, name},
					Field: s.fieldAt(subject, "name"), Prefix: serviceUserPrefix, Suffix: ":" + name,
				})
			}
		}
	case r.is(groupAdmission, "MutatingWebhookConfiguration") || r.is(groupAdmission, "ValidatingWebhookConfiguration"):
		for webhook := range c.At("webhooks").Children() {
			add(webhook.At("clientConfig", "service"), "Service")
		}
	case r.is(groupAPIService, "APIService"):
		add(c.At("spec", "service"), "Service")
	case r.is(groupExtensions, "CustomResourceDefinition"):
		add(c.At("spec", "conversion", "webhook", "clientConfig", "service"), "Service")
		add(c.At("spec", "conversion", "webhookClientConfig", "service"), "Service")
	}
}
