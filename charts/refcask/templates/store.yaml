{{- if .Values.store.enabled }}
{{- $secretKey := required "store.secretKey is required with store.enabled; try --set store.secretKey=$(openssl rand -hex 16)" .Values.store.secretKey -}}
apiVersion: v1
kind: Secret
metadata:
  name: refcask-store
  namespace: {{ .Release.Namespace }}
  labels: {{- include "refcask.labels" . | nindent 4 }}
data:
  AWS_ACCESS_KEY_ID: {{ b64enc "refcask" }}
  AWS_SECRET_ACCESS_KEY: {{ b64enc $secretKey }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: refcask-store
  namespace: {{ .Release.Namespace }}
  labels: {{- include "refcask.labels" . | nindent 4 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "refcask.selector" "store" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "refcask.selector" "store" | nindent 8 }}
      annotations:
        refcask.dev/key-checksum: {{ sha256sum $secretKey | trunc 4 | quote }}
    spec:
      # SeaweedFS takes variables such as S3_PORT for flags.
      enableServiceLinks: false
      automountServiceAccountToken: false
      {{ include "refcask.pullSecrets" . }}
      securityContext: {{ pick .Values.store "runAsUser" "fsGroup" | toJson }}
      containers:
        - name: seaweedfs
          image: {{ quote .Values.store.image }}
          imagePullPolicy: {{ .Values.images.pullPolicy }}
          command: [weed]
          # Only the S3 gateway listens beyond the pod's loopback.
          args:
            - -logtostderr
            - server
            - -dir=/data
            - -ip=127.0.0.1
            - -ip.bind=127.0.0.1
            - -master.telemetry=false
            - -master.volumeSizeLimitMB=1024
            - -volume.max=1000
            - -volume.minFreeSpace=100MiB
            - -volume.preStopSeconds=0
            - -s3
            - -s3.ip.bind=0.0.0.0
            - -s3.port.iceberg=0
          envFrom:
            - secretRef: {name: refcask-store}
          ports:
            - {name: s3, containerPort: 8333}
          # Creates the bucket, and passes once it is there.
          startupProbe:
            exec:
              command:
                - sh
                - -c
                - |
                  case $(echo s3.bucket.list | weed shell -master=127.0.0.1:9333) in *repositories*) exit 0 ;; esac
                  echo s3.bucket.create -name repositories | weed shell -master=127.0.0.1:9333
                  exit 1
            periodSeconds: 2
            timeoutSeconds: 30
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: s3}
            periodSeconds: 2
            timeoutSeconds: 5
          resources: {{ toJson .Values.store.resources }}
          securityContext: {{- include "refcask.restricted" . | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: data
          {{- if .Values.store.ephemeral }}
          emptyDir: {sizeLimit: {{ .Values.store.size }}}
          {{- else }}
          persistentVolumeClaim: {claimName: refcask-store}
          {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: refcask-store
  namespace: {{ .Release.Namespace }}
  labels: {{- include "refcask.labels" . | nindent 4 }}
spec:
  selector: {{- include "refcask.selector" "store" | nindent 4 }}
  ports:
    - {name: s3, port: 8333, targetPort: s3}
---
# The gateway also opens a gRPC port, which asks for no credentials.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: refcask-store
  namespace: {{ .Release.Namespace }}
  labels: {{- include "refcask.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "refcask.selector" "store" | nindent 6 }}
  ingress:
    - ports: [{port: s3}]
{{- if not .Values.store.ephemeral }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: refcask-store
  namespace: {{ .Release.Namespace }}
  labels: {{- include "refcask.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.store.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.store.size }}}
{{- end }}
{{- end }}
