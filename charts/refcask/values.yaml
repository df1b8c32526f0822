images:
  # Where `make push-images` put refcask and refcask-operator.
  registry: localhost
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets, which must exist in the release's namespace and in each of backendNamespaces.
  pullSecrets: []

# The namespaces in which a GitBackend is honoured. By default, only the release's.
# Whoever can read Secrets or create pods there holds every repository of those backends.
backendNamespaces: []

crds:
  # They are upgraded with the chart, and kept when it is uninstalled.
  install: true

operator:
  # One leads. All answer the sidecar webhook.
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 384Mi}
    limits: {memory: 768Mi}
  # For workload identity, such as eks.amazonaws.com/role-arn.
  serviceAccountAnnotations: {}
  podAnnotations: {}
  env: []
  nodeSelector: {}
  tolerations: []
  # How long a deleted GitRepository waits for a store that does not answer.
  cleanupSeconds: 120

# A single SeaweedFS pod, so that a trial needs no bucket. It has one copy of the data.
store:
  enabled: false
  image: chrislusf/seaweedfs:4.18
  # Required. The chart invents no secret, so it renders the same every time.
  secretKey: ""
  size: 20Gi
  storageClassName: ""
  # Without a volume claim, every repository is lost with the pod.
  ephemeral: false
  # Set both to null on OpenShift, which chooses them.
  runAsUser: 65532
  fsGroup: 65532
  resources:
    requests: {cpu: 100m, memory: 256Mi}

monitoring:
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor: false
  alerts: false
  # A ConfigMap that Grafana's sidecar loads.
  dashboard: false
  # Labels for the three, such as the one that your Prometheus selects by.
  labels: {}
