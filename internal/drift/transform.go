package drift

import (
	"cmp"
	"slices"
	"strings"
)

func (k *kustomization) namespace() string {
	return cmp.Or(k.spec.str("namespace"), k.spec.str("targetNamespace"))
}

func (k *kustomization) rename(id identity) identity {
	id.namespace = cmp.Or(k.namespace(), id.namespace)
	switch id.kind {
	case "Namespace":
		id.name = cmp.Or(k.namespace(), id.name)
	case "CustomResourceDefinition", "APIService":
	default:
		id.name = k.spec.str("namePrefix") + id.name + k.spec.str("nameSuffix")
	}
	return id
}

func (k *kustomization) deletes(d *desired) bool {
	return slices.ContainsFunc(k.patches, func(p patch) bool { return p.body.str("$patch") == "delete" && p.selects(nil, d, d.id) })
}

// transform does to an object, known so far as id, what kustomize would.
func (k *kustomization) transform(object *value, d *desired, id identity) {
	for _, p := range k.patches {
		if p.selects(object, d, id) {
			p.apply(object)
		}
	}
	k.label(object, k.spec.at("commonLabels"), true, true)
	for _, entry := range k.spec.at("labels").list() {
		selectors := entry.str("includeSelectors") == "true"
		k.label(object, entry.at("pairs"), selectors, selectors || entry.str("includeTemplates") == "true")
	}
	for _, holder := range append(templatesOf(object), object) {
		k.put(holder, k.spec.at("commonAnnotations"), "metadata", "annotations")
	}
	for _, block := range []string{"labels", "annotations"} {
		k.put(object, k.spec.at("commonMetadata", block), "metadata", block)
	}
	for _, entry := range k.spec.at("replicas").list() {
		scales := slices.Contains([]string{"Deployment", "ReplicationController", "ReplicaSet", "StatefulSet"}, id.kind)
		if count := entry.at("count"); scales && count != nil && (entry.str("name") == id.name || entry.str("name") == d.Name) {
			ensure(object, "spec").fields["replicas"] = count.copyFrom(k.file)
		}
	}
	if images := indexBy("name", k.spec.at("images").list()); len(images) > 0 {
		object.any(func(v *value) bool {
			for _, container := range slices.Concat(v.at("containers").list(), v.at("initContainers").list()) {
				k.setImage(container.at("image"), images)
			}
			return false
		})
	}
}

func (k *kustomization) put(holder, pairs *value, keys ...string) {
	for key, v := range pairs.entries() {
		ensure(holder, keys...).fields[key] = v.copyFrom(k.file)
	}
}

// templatesOf returns the pod and job templates that kustomize labels.
func templatesOf(object *value) []*value {
	if !slices.Contains([]string{"Deployment", "ReplicationController", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob"}, object.str("kind")) {
		return nil
	}
	job := object.at("spec", "jobTemplate")
	return slices.DeleteFunc([]*value{object.at("spec", "template"), job, job.at("spec", "template")}, func(v *value) bool { return !v.is(kindMapping) })
}

func (k *kustomization) label(object, pairs *value, selectors, templates bool) {
	k.put(object, pairs, "metadata", "labels")
	if templates {
		for _, template := range slices.Concat(templatesOf(object), object.at("spec", "volumeClaimTemplates").list()) {
			if template.is(kindMapping) {
				k.put(template, pairs, "metadata", "labels")
			}
		}
	}
	if !selectors {
		return
	}
	switch kind := object.str("kind"); kind {
	case "Service", "ReplicationController":
		if object.str("apiVersion") == "v1" {
			k.put(object, pairs, "spec", "selector")
		}
	case "Deployment", "ReplicaSet", "DaemonSet", "StatefulSet", "Job", "PodDisruptionBudget", "NetworkPolicy":
		object.any(func(v *value) bool {
			for _, key := range []string{"selector", "labelSelector", "podSelector"} {
				if v.at(key, "matchLabels").is(kindMapping) {
					k.put(v, pairs, key, "matchLabels")
				}
			}
			return false
		})
	}
}

// splitImage cuts a reference before its tag or digest.
func splitImage(image string) (name, version string) {
	name, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		name = name[:colon]
	}
	return name, image[len(name):]
}

func (k *kustomization) setImage(image *value, entries map[string]*value) {
	name, current := splitImage(image.str())
	entry := entries[name]
	if entry == nil {
		return
	}
	var version string
	if tag := entry.str("newTag"); tag != "" {
		version = ":" + tag
	}
	if digest := entry.str("digest"); digest != "" {
		version += "@" + digest
	}
	*image = *newString(cmp.Or(entry.str("newName"), name) + cmp.Or(version, current)).copyFrom(k.file)
	image.release = &Adoption{Workload: k.target.Workload, File: k.target.File, Container: name}
}
