apiVersion: refcask.dev/v1alpha1
kind: GitBackend
metadata: {name: main}
spec:
  s3:
    endpoint: http://refcask-store.refcask.svc:8333
    bucket: repositories
    prefix: e2e
    secretRef: {name: refcask-store}
  allowedNamespaces:
    selector: {matchLabels: {git: enabled}}
  relay:
    ingress: {host: git.ingress.test}
    env:
      - {name: JDK_JAVA_OPTIONS, value: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC}
