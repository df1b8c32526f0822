apiVersion: v1
kind: Pod
metadata:
  name: minio
  labels: {app: minio}
spec:
  enableServiceLinks: false
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: minio
      image: localhost/minio:1
      args: [server, /data, --certs-dir=/certs]
      env:
        - {name: MINIO_ROOT_USER, value: minio}
        - {name: MINIO_ROOT_PASSWORD, value: minio-secret}
        - {name: MINIO_UPDATE, value: "off"}
        - {name: MINIO_BROWSER, value: "off"}
      readinessProbe: {tcpSocket: {port: 9000}, periodSeconds: 1}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: data, mountPath: /data}, {name: certs, mountPath: /certs}]
  volumes:
    - {name: data, emptyDir: {}}
    - {name: certs, secret: {secretName: minio-tls}}
---
apiVersion: v1
kind: Service
metadata: {name: minio}
spec:
  selector: {app: minio}
  ports: [{port: 9000}]
