package manifest

import "strings"

// GroupKind is a kind of object, whatever its API version.
type GroupKind struct{ Group, Kind string }

// Scope says whether the objects of a kind are in a namespace.
type Scope int

// The scopes.
const (
	ScopeUnknown Scope = iota
	scopeNamespaced
	ScopeCluster
)

const (
	groupRBAC       = "rbac.authorization.k8s.io"
	groupAdmission  = "admissionregistration.k8s.io"
	groupExtensions = "apiextensions.k8s.io"
	groupAPIService = "apiregistration.k8s.io"
	groupKustomize  = "kustomize.config.k8s.io"
	groupFluxApply  = "kustomize.toolkit.fluxcd.io"
)

// The kinds that Kubernetes itself serves, by API group.
var namespacedKinds = map[string]string{
	"": "Binding ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate " +
		"ReplicationController ResourceQuota Secret Service ServiceAccount",
	"apps":                "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
	"autoscaling":         "HorizontalPodAutoscaler",
	"batch":               "CronJob Job",
	"coordination.k8s.io": "Lease LeaseCandidate",
	"discovery.k8s.io":    "EndpointSlice",
	"events.k8s.io":       "Event",
	"extensions":          "DaemonSet Deployment Ingress NetworkPolicy ReplicaSet",
	"networking.k8s.io":   "Ingress NetworkPolicy",
	"policy":              "PodDisruptionBudget",
	groupRBAC:             "Role RoleBinding",
	"resource.k8s.io":     "ResourceClaim ResourceClaimTemplate",
	"storage.k8s.io":      "CSIStorageCapacity",
}

// Kubernetes' own kinds, then those of add-ons whose definitions are seldom in
// the repository.
var clusterKinds = map[string]string{
	"": "ComponentStatus Namespace Node PersistentVolume",
	groupAdmission: "InitializerConfiguration MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration " +
		"ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
	groupExtensions:                "CustomResourceDefinition",
	groupAPIService:                "APIService",
	"certificates.k8s.io":          "CertificateSigningRequest ClusterTrustBundle",
	"extensions":                   "PodSecurityPolicy",
	"flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
	"networking.k8s.io":            "IPAddress IngressClass ServiceCIDR",
	"node.k8s.io":                  "RuntimeClass",
	"policy":                       "PodSecurityPolicy",
	groupRBAC:                      "ClusterRole ClusterRoleBinding",
	"resource.k8s.io":              "DeviceClass ResourceSlice",
	"scheduling.k8s.io":            "PriorityClass",
	"storage.k8s.io":               "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",

	"cert-manager.io":           "ClusterIssuer",
	"external-secrets.io":       "ClusterExternalSecret ClusterSecretStore",
	"gateway.networking.k8s.io": "GatewayClass",
	"kyverno.io":                "ClusterPolicy",
	"snapshot.storage.k8s.io":   "VolumeSnapshotClass VolumeSnapshotContent",
}

// anyGroup stands for the group of an object that has no apiVersion.
const anyGroup = "*"

// Scopes has the kinds whose scope is known.
type Scopes map[GroupKind]Scope

// BuiltInScopes returns a new table of the kinds that need no definition in the repository.
func BuiltInScopes() Scopes {
	known := Scopes{}
	for s, table := range map[Scope]map[string]string{scopeNamespaced: namespacedKinds, ScopeCluster: clusterKinds} {
		for group, kinds := range table {
			for kind := range strings.FieldsSeq(kinds) {
				known[GroupKind{group, kind}] = s
				known[GroupKind{anyGroup, kind}] = s
			}
		}
	}
	return known
}

// Of is the scope of a resource's kind.
func (known Scopes) Of(r *Resource) Scope {
	if !r.HasVersion {
		return known[GroupKind{anyGroup, r.Kind}]
	}
	return known[GroupKind{r.Group, r.Kind}]
}
