package manifest

import "strings"

const (
	dependsOnKey      = "config.kubernetes.io/depends-on"
	localConfigKey    = "config.kubernetes.io/local-config"
	serviceUserPrefix = "system:serviceaccount:"
)

// objectKey identifies an object as a reference does.
type objectKey struct {
	groupKind
	namespace, name string
}

// objectRef is a value that names an object in a namespace.
type objectRef struct {
	// to has no namespace when a RoleBinding's subject leaves it implied.
	to    objectKey
	field *field
	// The namespace stands between these in the field's value.
	prefix, suffix string
}

func (s *scanner) scanReferences(c *cursor, r *resource) {
	add := func(holder *cursor, kind string) {
		if name := holder.text("name"); name != "" {
			f := s.fieldAt(holder, "namespace")
			r.references = append(r.references, objectRef{to: objectKey{groupKind{"", kind}, f.value, name}, field: f})
		}
	}
	switch {
	case r.is(groupRBAC, "RoleBinding") || r.is(groupRBAC, "ClusterRoleBinding"):
		for subject := range c.at("subjects").children() {
			account, isAccount := strings.CutPrefix(subject.text("name"), serviceUserPrefix)
			namespace, name, complete := strings.Cut(account, ":")
			if kind := subject.text("kind"); kind == "ServiceAccount" {
				add(subject, kind)
			} else if kind == "User" && isAccount && complete {
				r.references = append(r.references, objectRef{
					to:    objectKey{groupKind{"", "ServiceAccount"}, namespace, name},
					field: s.fieldAt(subject, "name"), prefix: serviceUserPrefix, suffix: ":" + name,
				})
			}
		}
	case r.is(groupAdmission, "MutatingWebhookConfiguration") || r.is(groupAdmission, "ValidatingWebhookConfiguration"):
		for webhook := range c.at("webhooks").children() {
			add(webhook.at("clientConfig", "service"), "Service")
		}
	case r.is(groupAPIService, "APIService"):
		add(c.at("spec", "service"), "Service")
	case r.is(groupExtensions, "CustomResourceDefinition"):
		add(c.at("spec", "conversion", "webhook", "clientConfig", "service"), "Service")
		add(c.at("spec", "conversion", "webhookClientConfig", "service"), "Service")
	}
}

// rewriteDependsOn passes each item of a depends-on list to move, which returns
// the namespace that it should name. An item is "group/namespaces/ns/kind/name"
// or, for a Namespace object, "/Namespace/name". Spacing is kept.
func rewriteDependsOn(value string, move func(objectKey) (string, bool)) string {
	items := strings.Split(value, ",")
	for i, item := range items {
		trimmed := strings.TrimSpace(item)
		parts := strings.Split(trimmed, "/")
		var key objectKey
		switch {
		case len(parts) == 5 && parts[1] == "namespaces":
			key = objectKey{groupKind{parts[0], parts[3]}, parts[2], parts[4]}
		case len(parts) == 3 && parts[1] == "Namespace":
			key = objectKey{groupKind: groupKind{parts[0], parts[1]}, name: parts[2]}
		default:
			continue
		}
		if namespace, moves := move(key); moves {
			parts[2] = namespace
			items[i] = strings.Replace(item, trimmed, strings.Join(parts, "/"), 1)
		}
	}
	return strings.Join(items, ",")
}
