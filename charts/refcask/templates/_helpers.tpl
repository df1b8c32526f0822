{{/* A cluster has one operator, so names do not depend on the release's. */}}
{{- define "refcask.selector" -}}
app.kubernetes.io/name: refcask
app.kubernetes.io/component: {{ . }}
{{- end }}

{{- define "refcask.labels" -}}
app.kubernetes.io/name: refcask
app.kubernetes.io/instance: {{ .Release.Name }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* Takes (list ROOT NAME). */}}
{{- define "refcask.image" -}}
{{- $root := first . -}}
{{ $root.Values.images.registry | trimSuffix "/" }}/{{ last . }}:{{ $root.Values.images.tag | default $root.Chart.AppVersion }}
{{- end }}

{{/* Separated by commas. */}}
{{- define "refcask.backendNamespaces" -}}
{{ .Values.backendNamespaces | default (list .Release.Namespace) | uniq | join "," }}
{{- end }}

{{- define "refcask.restricted" -}}
runAsNonRoot: true
readOnlyRootFilesystem: true
allowPrivilegeEscalation: false
capabilities: {drop: [ALL]}
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "refcask.pullSecrets" -}}
imagePullSecrets: [{{ range .Values.images.pullSecrets }}{name: {{ quote . }}}, {{ end }}]
{{- end }}
