package drift

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/intact/intact/internal/model"
	"sync"
)

// What the server fills in where git is silent. Each entry is the last keys of
// a path, and then the values that it may have; with none, it may have any.
const (
	podDefaults = `dnsPolicy=ClusterFirst restartPolicy=Always schedulerName=default-scheduler terminationGracePeriodSeconds=30
		terminationMessagePath=/dev/termination-log terminationMessagePolicy=File
		ports.protocol=TCP fieldRef.apiVersion=v1 divisor=0|1 httpGet.scheme=HTTP httpGet.path=/
		timeoutSeconds=1 periodSeconds=10 successThreshold=1 failureThreshold=3 defaultMode=420 expirationSeconds=3600
		enableServiceLinks=true volumeMode=Filesystem resizePolicy.restartPolicy=NotRequired ` + volumeDefaults
	volumeDefaults = `iscsiInterface=default rbd.pool=rbd rbd.user=admin rbd.keyring=/etc/ceph/keyring azureDisk.cachingMode=ReadWrite
		azureDisk.fsType=ext4 azureDisk.kind=Shared scaleIO.storageMode=ThinProvisioned scaleIO.fsType=xfs `
	jobDefaults = podDefaults + `backoffLimit=6|2147483647 completionMode=NonIndexed completions=1 parallelism=1
		podReplacementPolicy=TerminatingOrFailed|Failed onPodConditions.status=True `
	// An autoscaler owns the replicas that git leaves out.
	scaledDefaults  = podDefaults + "spec.replicas revisionHistoryLimit=10 "
	bindingDefaults = "apiGroup=rbac.authorization.k8s.io"
	// Knative's are set for each cluster, and Cloud Run's depend on the project and the CPU.
	knativeDefaults = podDefaults + `spec.timeoutSeconds=300 responseStartTimeoutSeconds idleTimeoutSeconds
		enableServiceLinks template.metadata.name containers.name ports.name=http1 ports.containerPort=8080
		limits.cpu=1000m|1 limits.memory=512Mi|256Mi`
)

// kindDefaults has the kinds whose defaults are all known, so that any other
// field which only the live object has is drift.
var kindDefaults = map[identity]string{
	{kind: "Pod"}: podDefaults + `nodeName priority preemptionPolicy serviceAccountName=default serviceAccount=default
		imagePullSecrets ephemeralContainers overhead`,
	{kind: "ReplicationController"}: scaledDefaults + "spec.selector",
	{kind: "Service"}: `clusterIP clusterIPs ipFamilies ipFamilyPolicy=SingleStack|RequireDualStack internalTrafficPolicy=Cluster
		externalTrafficPolicy=Cluster sessionAffinity=None spec.type=ClusterIP ports.protocol=TCP nodePort healthCheckNodePort
		allocateLoadBalancerNodePorts=true clientIP.timeoutSeconds=10800`,
	{kind: "ConfigMap"}:                 "",
	{kind: "Secret"}:                    "type=Opaque",
	{kind: "ServiceAccount"}:            "secrets",
	{kind: "PersistentVolumeClaim"}:     "volumeMode=Filesystem volumeName storageClassName dataSource dataSourceRef",
	{group: "apps", kind: "ReplicaSet"}: scaledDefaults,
	{group: "apps", kind: "Deployment"}: scaledDefaults + `progressDeadlineSeconds=600 strategy.type=RollingUpdate maxSurge=25% maxUnavailable=25%`,
	{group: "apps", kind: "DaemonSet"}:  scaledDefaults + "updateStrategy.type=RollingUpdate maxUnavailable=1 maxSurge=0",
	{group: "apps", kind: "StatefulSet"}: scaledDefaults + `podManagementPolicy=OrderedReady updateStrategy.type=RollingUpdate maxUnavailable=1
		whenDeleted=Retain whenScaled=Retain volumeClaimTemplates.apiVersion volumeClaimTemplates.kind volumeClaimTemplates.status`,
	{group: "batch", kind: "Job"}:                           jobDefaults + "spec.selector",
	{group: "batch", kind: "CronJob"}:                       jobDefaults + "concurrencyPolicy=Allow successfulJobsHistoryLimit=3 failedJobsHistoryLimit=1",
	{group: "networking.k8s.io", kind: "Ingress"}:           "ingressClassName",
	{group: "networking.k8s.io", kind: "NetworkPolicy"}:     "ports.protocol=TCP policyTypes",
	{group: "policy", kind: "PodDisruptionBudget"}:          "",
	{group: groupRBAC, kind: "Role"}:                        "",
	{group: groupRBAC, kind: "ClusterRole"}:                 "",
	{group: groupRBAC, kind: "RoleBinding"}:                 bindingDefaults,
	{group: groupRBAC, kind: "ClusterRoleBinding"}:          bindingDefaults,
	{group: "serving.knative.dev", kind: "Service"}:         knativeDefaults,
	{group: "serving.knative.dev", kind: "Configuration"}:   knativeDefaults,
	{group: "run.googleapis.com", kind: "Job"}:              knativeDefaults + " taskCount=1 maxRetries=3 spec.timeoutSeconds=600",
	{group: "autoscaling", kind: "HorizontalPodAutoscaler"}: "minReplicas=1 metrics selectPolicy=Max policies targetCPUUtilizationPercentage=80",
}

const groupRBAC = "rbac.authorization.k8s.io"

type serverDefault struct {
	suffix string
	values []string
}

// defaults are looked up by the last key of their paths.
type defaults map[string][]serverDefault

// defaultsByKind has, under the empty identity, those for the containers of any other kind.
var defaultsByKind = sync.OnceValue(func() map[identity]defaults {
	all := map[identity]defaults{{}: parseDefaults(podDefaults)}
	for id, table := range kindDefaults {
		all[id] = parseDefaults(table)
	}
	return all
})

func parseDefaults(table string) defaults {
	parsed := defaults{}
	for entry := range strings.FieldsSeq(table) {
		suffix, values, _ := strings.Cut(entry, "=")
		key := suffix[strings.LastIndex(suffix, ".")+1:]
		parsed[key] = append(parsed[key], serverDefault{suffix, strings.FieldsFunc(values, func(r rune) bool { return r == '|' })})
	}
	return parsed
}

// isDefault reports whether the server would put the live value at the end of t there by itself.
func (d *differ) isDefault(t trail) bool {
	v := t.last().live
	if t.last().item {
		return false
	}
	if isFreeForm(t.key(1)) {
		return d.isDerived(t)
	}
	known, complete := defaultsByKind()[identity{group: d.id.group, kind: d.id.kind}]
	if !complete {
		known = defaultsByKind()[identity{}]
	}
	return d.isDerived(t) || slices.ContainsFunc(known[t.key(0)], func(s serverDefault) bool {
		return t.endsIn(s.suffix) && (len(s.values) == 0 || v.isScalar() && slices.Contains(s.values, v.text))
	})
}

// isDerived recognises the defaults that depend on the rest of the object.
func (d *differ) isDerived(t trail) bool {
	v, beside := t.last().live, t.parent().live
	switch key := t.key(0); {
	case t.key(1) == "labels":
		// These kinds take their pods' labels when they have none.
		return len(t) == 3 && (d.id.kind == "Job" || d.id.kind == "ReplicationController") && len(d.git.at("metadata", "labels").entries()) == 0 &&
			d.live.at("spec", "template", "metadata", "labels", key) != nil
	case t.key(1) == "data":
		return d.id.isSecret() && d.live.str("type") == "kubernetes.io/service-account-token"
	case isFreeForm(t.key(1)):
		return false
	case t.key(1) == "requests":
		return d.id.kind == "Pod" && len(t) > 2 && v.str() == t[len(t)-3].live.str("limits", key)
	case key == "imagePullPolicy":
		return isDefaultPullPolicy(t, "image")
	case t.endsIn("image.pullPolicy"):
		return isDefaultPullPolicy(t, "reference")
	case key == "containerConcurrency":
		return d.id.isKnative() && (!d.id.isCloudRun() || isCloudRunConcurrency(v, beside))
	case key == "traffic":
		return d.id.isKnative() && string(v.json()) == `[{"latestRevision":true,"percent":100}]`
	case t.endsIn("httpGet.port"), t.endsIn("tcpSocket.port"), t.endsIn("traffic.latestRevision"):
		return (d.id.isKnative() || d.id.isCloudRun()) && t.parent().git != nil
	case t.endsIn("behavior.scaleUp"), t.endsIn("behavior.scaleDown"):
		return t.parent().git != nil
	case key == "targetPort":
		return v.str() == beside.str("port")
	case key == "hostPort":
		return v.str() == beside.str("containerPort") && len(t) > 5 && t[len(t)-6].live.str("hostNetwork") == "true"
	case key == "serviceAccount" && v.str() == beside.str("serviceAccountName"):
		return true
	case key == "serviceAccountName":
		return v.str() == t.parent().git.str("serviceAccount") || d.id.isCloudRun() && strings.HasSuffix(v.str(), "-compute@developer.gserviceaccount.com")
	case key == "startupProbe":
		return d.id.isCloudRun() && v.at("tcpSocket") != nil && v.str("timeoutSeconds") == "240" && v.str("periodSeconds") == "240"
	default:
		return key == "rules" && d.live.at("aggregationRule") != nil
	}
}

// isDefaultPullPolicy asks of both sides' images, since a policy stays when the image changes.
func isDefaultPullPolicy(t trail, imageKey string) bool {
	return slices.ContainsFunc([]*value{t.parent().git, t.parent().live}, func(holder *value) bool {
		if holder.at(imageKey).is(kindSecret) {
			return t.last().live.str() != "Never"
		}
		image := model.SplitImage(holder.str(imageKey))
		// To the server, a placeholder that it cannot parse has no tag, not even latest.
		parses := image.Name != "" && strings.Trim(image.Name, "abcdefghijklmnopqrstuvwxyz0123456789._-:/") == ""
		policy := "IfNotPresent"
		if parses && (image.Version() == "" || image.Tag == "latest") {
			policy = "Always"
		}
		return holder != nil && t.last().live.str() == policy
	})
}

// isCloudRunConcurrency recognises 80 for each CPU that a service began with, and 1 for less than a CPU.
func isCloudRunConcurrency(concurrency, spec *value) bool {
	n, err := strconv.Atoi(concurrency.str())
	return err == nil && n%80 == 0 || n == 1 && slices.ContainsFunc(spec.at("containers").list(), func(container *value) bool {
		cpu := parseQuantity(container.str("resources", "limits", "cpu"))
		return cpu != nil && cpu.Cmp(big.NewRat(1, 1)) < 0
	})
}

// isAdmitted recognises the list items that admission adds to every Pod.
func (d *differ) isAdmitted(listKey string, item *value) bool {
	if d.id.kind != "Pod" {
		return false
	}
	switch listKey {
	case "volumes", "volumeMounts":
		return strings.HasPrefix(item.str("name"), "kube-api-access-") || strings.HasPrefix(item.str("name"), "default-token-")
	case "tolerations":
		return item.str("tolerationSeconds") == "300" && (item.str("key") == "node.kubernetes.io/not-ready" || item.str("key") == "node.kubernetes.io/unreachable")
	default:
		return false
	}
}

// knowsDefaults reports whether a field at the end of t that only the live
// object has can be told from a default. A custom resource's schema may fill in anything.
func (d *differ) knowsDefaults(t trail) bool {
	_, complete := kindDefaults[identity{group: d.id.group, kind: d.id.kind}]
	return complete && d.sameVersion || t.passes("containers", "initContainers", "labels", "annotations")
}
