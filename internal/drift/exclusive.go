package drift

import (
	"slices"
	"strings"
)

// alternatives are the fields of which a mapping may have only one, by the key of that mapping or of its list.
var alternatives = func() map[string][]string {
	const (
		handlers = "exec httpGet tcpSocket grpc sleep"
		volumes  = `awsElasticBlockStore azureDisk azureFile cephfs cinder configMap csi downwardAPI emptyDir ephemeral fc flexVolume flocker
			gcePersistentDisk gitRepo glusterfs hostPath image iscsi nfs persistentVolumeClaim photonPersistentDisk portworxVolume projected
			quobyte rbd scaleIO secret storageos vsphereVolume`
	)
	all := map[string][]string{}
	for parents, fields := range map[string]string{
		"valueFrom": "configMapKeyRef secretKeyRef fieldRef resourceFieldRef fileKeyRef",
		"envFrom":   "configMapRef secretRef",
		"livenessProbe readinessProbe startupProbe postStart preStop": handlers,
		"volumes":                volumes,
		"volumeMounts":           "subPath subPathExpr",
		"sources":                "secret configMap downwardAPI serviceAccountToken clusterTrustBundle podCertificate",
		"items":                  "fieldRef resourceFieldRef",
		"spec":                   "minAvailable maxUnavailable",
		"backend defaultBackend": "service resource",
		"port":                   "name number",
		"resourceClaims":         "resourceClaimName resourceClaimTemplateName",
		"clientConfig":           "url service",
		"destination":            "server name",
		"strategy":               "canary blueGreen",
	} {
		for parent := range strings.FieldsSeq(parents) {
			all[parent] = strings.Fields(fields)
		}
	}
	return all
}()

// opposites are the pairs that exclude each other in any mapping. A side may have several fields.
var opposites = [][2][]string{
	{{"value"}, {"valueFrom"}},
	{{"chart"}, {"chartRef"}},
	{{"source"}, {"sources"}},
	{{"ipBlock"}, {"podSelector", "namespaceSelector"}},
	{{"revisionName"}, {"latestRevision", "configurationName"}},
}

// dependent is a field that may be there only while the selector beside it has one of some values.
type dependent struct {
	parents, field, selector string
	values                   []string
}

var dependents = []dependent{
	{"strategy updateStrategy", "rollingUpdate", "type", []string{"RollingUpdate"}},
	{"seccompProfile appArmorProfile", "localhostProfile", "type", []string{"Localhost"}},
	{"metrics", "resource", "type", []string{"Resource"}},
	{"metrics", "containerResource", "type", []string{"ContainerResource"}},
	{"metrics", "pods", "type", []string{"Pods"}},
	{"metrics", "object", "type", []string{"Object"}},
	{"metrics", "external", "type", []string{"External"}},
	{"target", "averageUtilization", "type", []string{"Utilization"}},
	{"target", "averageValue", "type", []string{"AverageValue"}},
	{"target", "value", "type", []string{"Value"}},
	{"spec", "externalName", "type", []string{"ExternalName"}},
	{"spec", "loadBalancerClass", "type", []string{"LoadBalancer"}},
	{"spec", "loadBalancerSourceRanges", "type", []string{"LoadBalancer"}},
	{"spec", "allocateLoadBalancerNodePorts", "type", []string{"LoadBalancer"}},
	{"spec", "healthCheckNodePort", "type", []string{"LoadBalancer"}},
	{"spec", "sessionAffinityConfig", "sessionAffinity", []string{"ClientIP"}},
	{"tolerations", "value", "operator", []string{"Equal"}},
	{"matchExpressions", "values", "operator", []string{"In", "NotIn", "Gt", "Lt"}},
}

// excludes reports whether two fields of the mapping under parent cannot both be there.
func excludes(parent, a, b string) bool {
	if a == b || isFreeForm(parent) {
		return false
	}
	return slices.Contains(alternatives[parent], a) && slices.Contains(alternatives[parent], b) || slices.ContainsFunc(opposites, func(pair [2][]string) bool {
		return slices.Contains(pair[0], a) && slices.Contains(pair[1], b) || slices.Contains(pair[0], b) && slices.Contains(pair[1], a)
	})
}

// displaced lists the fields of a mapping that cannot stay once key has a value.
func displaced(parent string, mapping *value, key string, v *value) []string {
	return slices.DeleteFunc(keysOf(mapping), func(other string) bool {
		return !excludes(parent, key, other) && !slices.ContainsFunc(dependents, func(d dependent) bool {
			return d.isUnder(parent) && d.selector == key && d.field == other && !slices.Contains(d.values, v.str())
		})
	})
}

// required returns the selector of a mapping that must change for key to be there, and the values that would do.
func required(parent string, mapping *value, key string) (selector string, values []string) {
	for _, d := range dependents {
		if now := mapping.str(d.selector); d.isUnder(parent) && d.field == key && now != "" && !slices.Contains(d.values, now) {
			return d.selector, d.values
		}
	}
	return "", nil
}

func (d dependent) isUnder(parent string) bool {
	return slices.Contains(strings.Fields(d.parents), parent)
}

// successor returns the difference that f is one half of: the field which only the live object has, and
// which takes the place of f's or goes with its new value. Adopting f alone would leave neither.
func (d *differ) successor(f finding) finding {
	t := f.trail
	if t.last().item || t.last().git == nil {
		return f
	}
	for _, s := range children("", t.parent().git, t.parent().live) {
		selector, values := required(t.key(1), t.parent().git, s.key)
		succeeds := f.live == nil && excludes(t.key(1), s.key, t.key(0)) || selector == t.key(0) && len(values) == 1
		if s.git != nil || !succeeds {
			continue
		}
		other := append(slices.Clone(t[:len(t)-1]), s)
		if live := d.withoutDefaults(other); live != nil {
			return finding{trail: other, live: live, rule: f.rule}
		} else if s.key == "emptyDir" {
			return finding{trail: other, live: s.live, rule: f.rule}
		}
	}
	return f
}
