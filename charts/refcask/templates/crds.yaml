{{- /* Templates, because Helm never upgrades what is in a crds/ folder. `make crds` writes the files. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "files/*.refcask.dev-v1.yml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false") }}
{{- /* The generator sorts columns by their paths, which would put Age first. */}}
{{- $version := first $crd.spec.versions }}
{{- $columns := list }}
{{- range $name := list "Admitted" "Ready" "Reason" "URL" "Refs" "Bytes" "Last push" "Age" }}
{{- range $version.additionalPrinterColumns }}{{ if eq .name $name }}{{ $columns = append $columns . }}{{ end }}{{ end }}
{{- end }}
{{- $_ := set $version "additionalPrinterColumns" $columns }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
