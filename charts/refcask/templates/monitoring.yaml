{{- define "refcask.monitoringLabels" -}}
{{ include "refcask.labels" . }}
{{- with .Values.monitoring.labels }}
{{ toYaml . }}
{{- end }}
{{- end }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: refcask
  namespace: {{ .Release.Namespace }}
  labels: {{- include "refcask.monitoringLabels" . | nindent 4 }}
spec:
  namespaceSelector:
    matchNames: {{ append (include "refcask.backendNamespaces" . | splitList ",") .Release.Namespace | uniq | toJson }}
  selector:
    matchLabels: {app.kubernetes.io/name: refcask}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [relay, operator]}
  endpoints:
    - port: admin
      relabelings:
        - {sourceLabels: [__meta_kubernetes_service_label_app_kubernetes_io_component], targetLabel: job, replacement: refcask-$1}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: refcask
  namespace: {{ .Release.Namespace }}
  labels: {{- include "refcask.monitoringLabels" . | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: refcask-dashboard
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "refcask.monitoringLabels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  refcask.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
