apiVersion: v1
kind: Secret
metadata: {name: minio}
stringData: {AWS_ACCESS_KEY_ID: minio, AWS_SECRET_ACCESS_KEY: minio-secret}
---
apiVersion: refcask.dev/v1alpha1
kind: GitBackend
metadata: {name: minio}
spec:
  s3: {endpoint: "https://minio.refcask.svc:9000", bucket: git, secretRef: {name: minio}, caBundle: "CA_BUNDLE"}
  relay:
    ingress: {host: minio.ingress.test}
    env:
      - {name: JDK_JAVA_OPTIONS, value: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC}
---
apiVersion: refcask.dev/v1alpha1
kind: GitRepository
metadata: {name: on-minio}
spec:
  backendRef: {name: minio}
