package drift

import (
	"slices"
	"strings"
)

// preset lists, key by key, the labels and annotations that a server owns.
type preset struct {
	name                string
	annotations, labels []string
}

var presets = []preset{
	{
		name: "Kubernetes",
		annotations: []string{
			"deployment.kubernetes.io/revision", "deployment.kubernetes.io/desired-replicas", "deployment.kubernetes.io/max-replicas",
			"deprecated.daemonset.template.generation", "batch.kubernetes.io/job-tracking",
			"autoscaling.alpha.kubernetes.io/conditions", "autoscaling.alpha.kubernetes.io/current-metrics",
			"pv.kubernetes.io/bind-completed", "pv.kubernetes.io/bound-by-controller", "pv.kubernetes.io/provisioned-by",
			"volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-provisioner", "volume.kubernetes.io/selected-node",
			"kubernetes.io/service-account.uid", "kubernetes.io/limit-ranger", "endpoints.kubernetes.io/last-change-trigger-time",
		},
		labels: []string{
			"kubernetes.io/metadata.name", "kubernetes.io/legacy-token-last-used",
			"batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name",
		},
	},
	{
		name: "Cloud Run",
		annotations: []string{
			"run.googleapis.com/ingress-status", "run.googleapis.com/operation-id", "run.googleapis.com/urls",
			"run.googleapis.com/client-name", "run.googleapis.com/client-version",
			"run.googleapis.com/creator", "run.googleapis.com/lastModifier",
		},
		labels: []string{
			"cloud.googleapis.com/location", "run.googleapis.com/startupProbeType", "run.googleapis.com/satisfiesPzs",
			"run.googleapis.com/lastUpdatedTime",
		},
	},
	{
		name: "Knative",
		annotations: []string{
			"serving.knative.dev/creator", "serving.knative.dev/lastModifier", "serving.knative.dev/routes",
			"serving.knative.dev/routingStateModified", "serving.knative.dev/lastPinned",
			"client.knative.dev/user-image", "client.knative.dev/updateTimestamp",
		},
		labels: []string{
			"client.knative.dev/nonce", "serving.knative.dev/service", "serving.knative.dev/serviceUID",
			"serving.knative.dev/configuration", "serving.knative.dev/configurationUID", "serving.knative.dev/configurationGeneration",
			"serving.knative.dev/route", "serving.knative.dev/routeNamespace", "serving.knative.dev/revision",
			"serving.knative.dev/revisionUID", "serving.knative.dev/routingState",
		},
	},
}

// presetFor names the preset that hides a difference at the end of t, if one does.
func presetFor(id identity, t trail) string {
	block, key := t.key(1), t.key(0)
	if t.key(2) != "metadata" {
		return ""
	}
	// Without a prefix, these are the server's on a Job alone.
	if id.kind == "Job" && block == "labels" && (key == "controller-uid" || key == "job-name") {
		return "preset: Kubernetes"
	}
	for _, p := range presets {
		if block == "labels" && slices.Contains(p.labels, key) || block == "annotations" && slices.Contains(p.annotations, key) {
			return "preset: " + p.name
		}
	}
	return ""
}

// advice explains a label or annotation that only the live object has, if its writer is known.
func advice(t trail) string {
	switch key := t.key(0); {
	case t.last().git != nil || t.key(2) != "metadata":
		return ""
	case slices.Contains([]string{
		"autoscaling.knative.dev/maxScale", "autoscaling.knative.dev/max-scale", "run.googleapis.com/maxScale", "run.googleapis.com/sandbox",
		"run.googleapis.com/vpc-access-egress", "run.googleapis.com/ingress", "run.googleapis.com/startup-cpu-boost",
	}, key):
		return "The server may have filled this in, but people set it too: ignore it if nobody chose this value, or adopt it to pin it."
	case key == "kubectl.kubernetes.io/restartedAt":
		return "This is left by kubectl rollout restart, and is usually ignored."
	case strings.HasPrefix(key, "kustomize.toolkit.fluxcd.io/"), key == "argocd.argoproj.io/tracking-id", key == "config.k8s.io/owning-inventory",
		key == "fluxcd.io/sync-checksum", key == "fluxcd.io/sync-gc-mark":
		return "The tool that applies this object adds this to everything it applies: one rule with this path and no kind or name ignores it everywhere."
	default:
		return ""
	}
}
