package manifest

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlnav"
)

// referringAnnotations have the value "namespace/name". Each gives the kind that it names, and ownKind that of its object.
var referringAnnotations = map[string]string{
	"cert-manager.io/inject-ca-from":                       "Certificate",
	"cert-manager.io/inject-ca-from-secret":                "Secret",
	"certmanager.k8s.io/inject-ca-from":                    "Certificate",
	"k8s.v1.cni.cncf.io/networks":                          "NetworkAttachmentDefinition",
	"nginx.ingress.kubernetes.io/auth-proxy-set-headers":   "ConfigMap",
	"nginx.ingress.kubernetes.io/auth-secret":              "Secret",
	"nginx.ingress.kubernetes.io/auth-tls-secret":          "Secret",
	"nginx.ingress.kubernetes.io/custom-headers":           "ConfigMap",
	"nginx.ingress.kubernetes.io/fastcgi-params-configmap": "ConfigMap",
	"nginx.ingress.kubernetes.io/proxy-ssl-secret":         "Secret",
	"reflector.v1.k8s.emberstack.com/reflects":             ownKind,
	"replicator.v1.mittwald.de/replicate-from":             ownKind,
}

const ownKind = "."

// impliedKinds says what a reference with no kind names, by a part of its key in lower case. The first that fits counts.
var impliedKinds = [][2]string{
	{"dependson", ownKind}, {"parentref", "Gateway"}, {"backendref", "Service"}, {"certificateref", "Secret"}, {"secretstore", "SecretStore"},
	{"secret", "Secret"}, {"configmap", "ConfigMap"}, {"serviceaccount", "ServiceAccount"}, {"service", "Service"}, {"middleware", "Middleware"},
}

// DependsOnKey is kpt's list of the objects that are applied first.
const DependsOnKey = "config.kubernetes.io/depends-on"

// NamespaceUse is a value that names a namespace, other than an object's own and those of its References.
type NamespaceUse struct {
	Mention
	// To may lack a group, a kind and a name, which the value does not give.
	To ObjectKey
	// Field is nil if the value is not known to be a reference. Otherwise the namespace is what comes before Suffix.
	Field  *Field
	Suffix string
}

// NamespaceUses finds them in src, which f describes.
func (f *File) NamespaceUses(src []byte, namespace string) (uses []NamespaceUse) {
	inText, known := namespacePattern(namespace), f.knownOrigins()
	f.eachValue(src, func(s *scanner) func(*Resource, *yamlnav.Cursor) {
		uses = nil
		return func(r *Resource, c *yamlnav.Cursor) {
			if !c.IsScalar() || !strings.Contains(c.Text(), namespace) || known[s.source.Origin(c.Node)] || isSettled(c) {
				return
			}
			if use, ok := s.reference(r, c, namespace); ok {
				uses = append(uses, use)
				return
			}
			s.eachLine(c, func(line int, text string) {
				use := NamespaceUse{Mention: Mention{r, line}, To: ObjectKey{Namespace: namespace}}
				if found := inText.FindStringSubmatch(text); found != nil {
					use.To.Name = cmp.Or(found[1:]...)
				} else if text != namespace || !isAboutNamespaces(c) {
					return
				}
				uses = append(uses, use)
			})
		}
	})
	return uses
}

// namespacePattern finds a namespace in a text. A group has the name of the object that is meant, if one is given.
func namespacePattern(namespace string) *regexp.Regexp {
	forms := []string{
		`([a-z0-9-]*)\.NS\.svc\b`,
		`(?://|@|^)([a-z0-9-]+)\.NS(?::\d|/|$)`,
		`system:serviceaccounts?:NS(?::([a-z0-9.-]+)|END)`,
		`(?i:namespace)s?["']?\s*(?::|=~?)\s*["']?NS(?:END)`,
		`(?:--namespace|\s-n) NS(?:END)`,
		`(?:^|[=,])NS/([a-z0-9.-]+)(?:,|$)`,
		`\bNS-[a-z0-9-]+@kubernetescrd`,
	}
	return regexp.MustCompile(strings.NewReplacer("NS", regexp.QuoteMeta(namespace), "END", `[^\w.-]|$`).Replace(strings.Join(forms, "|")))
}

// knownOrigins has the values that the scan has as fields already.
func (f *File) knownOrigins() map[int]bool {
	known := map[int]bool{}
	add := func(field *Field) {
		if field != nil && field.Exists && !field.Borrowed {
			known[field.Origin] = true
		}
	}
	for _, r := range f.Resources {
		add(&r.Namespace)
		add(r.NameField)
		for _, ref := range r.References {
			add(ref.Field)
		}
		for _, x := range r.Sites {
			add(x.Repository)
		}
	}
	return known
}

// isSettled finds the values that set-namespace handles by itself, and the namespace of a user or group, which means nothing.
func isSettled(c *yamlnav.Cursor) bool {
	if c.Key != "namespace" {
		return c.Key == DependsOnKey
	}
	return c.Parent.Key == "metadata" && c.Parent.Parent.Parent == nil || c.Parent.IsItem() && c.Parent.Parent.Key == "subjects" &&
		(c.Parent.Text("kind") == "User" || c.Parent.Text("kind") == "Group")
}

// reference reads a value that is known to name an object in the namespace.
func (s *scanner) reference(r *Resource, c *yamlnav.Cursor, namespace string) (NamespaceUse, bool) {
	mapping := c.Parent
	if r == nil || mapping == nil {
		return NamespaceUse{}, false
	}
	use := NamespaceUse{Mention: Mention{r, s.source.LineOf(c)}, To: ObjectKey{Namespace: namespace}, Field: s.field(c)}
	name, qualified := strings.CutPrefix(c.Text(), namespace+"/")
	switch kind := referringAnnotations[c.Key]; {
	case kind != "" && qualified && model.ValidName(name):
		use.To.Kind, use.To.Name, use.Suffix = kind, name, "/"+name
	// The name in an Argo CD destination is a cluster's, and metadata defines an object.
	case c.Key != "namespace" || c.Text() != namespace || mapping.Key == "destination" || mapping.Key == "metadata":
	case mapping.Text("kind") != "":
		use.To.Kind, use.To.Name = mapping.Text("kind"), mapping.Text("name")
		use.To.Group = cmp.Or(mapping.Text("group"), mapping.Text("apiGroup"), model.APIGroup(mapping.Text("apiVersion")))
	case !r.IsFile:
		use.To.Kind, use.To.Name = impliedKind(mapping), mapping.Text("name")
	}
	if use.To.Kind == ownKind {
		use.To.GroupKind = GroupKind{r.Group, r.Kind}
	}
	return use, use.To.Name != ""
}

func impliedKind(mapping *yamlnav.Cursor) string {
	if mapping.IsItem() {
		mapping = mapping.Parent
	}
	for _, implied := range impliedKinds {
		if strings.Contains(strings.ToLower(mapping.Key), implied[0]) {
			return implied[1]
		}
	}
	return ""
}

// isAboutNamespaces reports whether a key above a value, or the name beside it, says that it is a namespace.
func isAboutNamespaces(c *yamlnav.Cursor) bool {
	const reach = 5 // as far as namespaceSelector.matchExpressions[0].values[0]
	words := []string{c.Parent.Text("name"), c.Parent.Text("path")}
	for i := 0; i < reach && c != nil; i, c = i+1, c.Parent {
		words = append(words, c.Key)
	}
	return strings.Contains(strings.ToLower(strings.Join(words, " ")), "namespace")
}
