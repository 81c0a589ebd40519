package snapshottest

import (
	"fmt"
	"strings"
)

// Chart is an application's chart with a library, an optional subchart under an alias, a schema, a definition and hooks.
// A ConfigMap shows all its values. Each of the library's helpers adds a file to parse, values, and a call for each object.
func Chart(name, version string, helpers int) Files {
	object := func(apiVersion, kind, suffix, rest string) string {
		return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata:\n  name: {{ include \"library.name\" . }}" + suffix +
			"\n  labels: {{- include \"library.labels\" . | nindent 4 }}\n" + rest
	}
	const pod = `  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
      annotations: {checksum: {{ toJson .Values.settings | sha256sum | quote }}}
    spec:
      containers:
      - name: app
        image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
        resources: {{- toYaml .Values.resources | nindent 10 }}
        env:
        {{- range $name, $value := .Values.settings }}
        - {name: {{ upper $name }}, value: {{ tpl (toString $value) $ | quote }}}
        {{- end }}
`
	files := Files{
		"Chart.yaml": fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\nappVersion: v%[2]s\ndependencies:\n- {name: library, version: 1.0.0}\n"+
			"- {name: store, version: 1.0.0, alias: cache, condition: cache.enabled}\n", name, version),
		"values-large.yaml":         "replicas: 9\nsettings: {size: large, layer: file}\n",
		"crds/widget.yaml":          "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets.example.com}\nspec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}}\n",
		"templates/NOTES.txt":       "{{ .Release.Name }} is installed.\n",
		"templates/deployment.yaml": object("apps/v1", "Deployment", "", "  namespace: {{ .Release.Namespace }}\nspec:\n  replicas: {{ .Values.replicas }}\n"+pod),
		"templates/service.yaml":    object("v1", "Service", "", "spec:\n  selector: {app: {{ .Release.Name }}}\n  ports: [{port: {{ .Values.port }}}]\n"),
		"templates/account.yaml":    object("v1", "ServiceAccount", "", "---\n") + object("rbac.authorization.k8s.io/v1", "ClusterRole", "", "rules: []\n"),
		"templates/values.yaml":     object("v1", "ConfigMap", "-values", "data:\n  all: {{ omit .Values \"features\" | toJson | quote }}\n"),
		"templates/secret.yaml":     object("v1", "Secret", "", "data: {session: {{ randAlphaNum 24 | b64enc }}}\n"),
		"templates/ingress.yaml":    "{{- if .Values.host }}\n" + object("networking.k8s.io/v1", "Ingress", "", "spec: {rules: [{host: {{ .Values.host }}}]}\n{{- end }}\n"),
		"templates/migrate.yaml":    object("batch/v1", "Job", "-migrate", "  annotations: {helm.sh/hook: pre-upgrade}\nspec:\n"+pod),
		"templates/test.yaml":       object("v1", "Pod", "-test", "  annotations: {helm.sh/hook: test}\n"),

		"charts/library/Chart.yaml":          "apiVersion: v2\nname: library\nversion: 1.0.0\ntype: library\n",
		"charts/store/Chart.yaml":            "apiVersion: v2\nname: store\nversion: 1.0.0\n",
		"charts/store/values.yaml":           "size: 1Gi\n",
		"charts/store/templates/volume.yaml": "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: {{ .Release.Name }}-{{ .Chart.Name }}\n  labels: {region: {{ .Values.global.region }}}\nspec: {resources: {requests: {storage: {{ .Values.size }}}}}\n",
	}
	var values, calls strings.Builder
	var properties []string
	for i := range helpers {
		fmt.Fprintf(&values, "  # Whether feature %d is on, and how it is tuned.\n  f%[1]d:\n    enabled: %t\n    mode: plain\n    limits: {low: 1, high: 10}\n", i, i%10 == 0)
		fmt.Fprintf(&calls, "{{- include \"library.f%d\" . }}\n", i)
		properties = append(properties, fmt.Sprintf(`"f%d": {"type": "object", "additionalProperties": false, "properties": {"enabled": {"type": "boolean"}, `+
			`"mode": {"enum": ["plain", "strict"]}, "limits": {"type": "object", "additionalProperties": {"type": "integer"}}}}`, i))
		files[fmt.Sprintf("charts/library/templates/_f%d.tpl", i)] = fmt.Sprintf(`{{- define "library.f%d" }}
{{- $feature := mergeOverwrite (dict "mode" "strict") (deepCopy .Values.features.f%[1]d) }}
{{- if $feature.enabled }}
example.com/f%[1]d: {{ $feature.mode | quote }}
{{- end }}
{{- if gt (int $feature.limits.low) (int $feature.limits.high) }}
%s{{- end }}
{{- end }}
`, i, strings.Repeat(`{{- range $key, $limit := $feature.limits }}{{ if not (kindIs "float64" $limit) }}{{ fail (printf "%s is no number" $key) }}{{ end }}{{ end }}`+"\n", 12))
	}
	files["values.yaml"] = "replicas: 1\nport: 80\nhost: ''\nimage: {repository: registry.example.com/app, tag: ''}\nresources: {requests: {cpu: 100m}, limits: {memory: 128Mi}}\n" +
		"settings: {layer: chart, release: '{{ .Release.Name }}'}\nglobal: {region: nowhere}\ncache: {enabled: false}\nfeatures:\n" + values.String()
	files["values.schema.json"] = `{"type": "object", "properties": {"replicas": {"type": "integer"}, "features": {"properties": {` + strings.Join(properties, ",\n") + "}}}}\n"
	files["charts/library/templates/_names.tpl"] = `{{- define "library.name" }}{{ .Release.Name | trunc 50 | trimSuffix "-" }}{{ end }}
{{- define "library.labels" -}}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
` + calls.String() + "{{- end }}\n"
	return files
}
