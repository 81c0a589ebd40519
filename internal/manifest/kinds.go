package manifest

import "strings"

type groupKind struct{ group, kind string }

type scope int

const (
	scopeUnknown scope = iota
	scopeNamespaced
	scopeCluster
)

const (
	groupRBAC       = "rbac.authorization.k8s.io"
	groupAdmission  = "admissionregistration.k8s.io"
	groupExtensions = "apiextensions.k8s.io"
	groupAPIService = "apiregistration.k8s.io"
	groupKustomize  = "kustomize.config.k8s.io"
	groupFluxApply  = "kustomize.toolkit.fluxcd.io"
	groupFluxImage  = "image.toolkit.fluxcd.io"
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

type scopes map[groupKind]scope

func builtInScopes() scopes {
	known := scopes{}
	for s, table := range map[scope]map[string]string{scopeNamespaced: namespacedKinds, scopeCluster: clusterKinds} {
		for group, kinds := range table {
			for kind := range strings.FieldsSeq(kinds) {
				known[groupKind{group, kind}] = s
				known[groupKind{anyGroup, kind}] = s
			}
		}
	}
	return known
}

func (known scopes) of(r *resource) scope {
	if !r.hasVersion {
		return known[groupKind{anyGroup, r.kind}]
	}
	return known[groupKind{r.group, r.kind}]
}
