# A backend on the chart's trial store, and one repository. See docs/kubernetes.md.
apiVersion: refcask.dev/v1alpha1
kind: GitBackend
metadata: {name: main, namespace: refcask}
spec:
  s3:
    endpoint: http://refcask-store.refcask.svc:8333
    bucket: repositories
    secretRef: {name: refcask-store}
  allowedNamespaces:
    selector: {matchLabels: {git: enabled}}
  relay:
    ingress: {host: git.example.com}
---
apiVersion: v1
kind: Namespace
metadata:
  name: payments
  labels: {git: enabled}
---
apiVersion: refcask.dev/v1alpha1
kind: GitRepository
metadata: {name: api, namespace: payments}
spec:
  backendRef: {name: main, namespace: refcask}
  credentials:
    - {secretName: api-ci, role: writer}
