# The trial store's disk. It outlives every namespace, as a bucket would.
apiVersion: v1
kind: PersistentVolume
metadata: {name: bucket}
spec:
  storageClassName: bucket
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  hostPath: {path: /var/lib/refcask-bucket}
---
apiVersion: v1
kind: Pod
metadata: {name: make-volume}
spec:
  restartPolicy: Never
  containers:
    - name: chown
      image: localhost/git:1
      command: [busybox, chown, "65532", /data]
      volumeMounts: [{name: data, mountPath: /data}]
  volumes:
    - {name: data, hostPath: {path: /var/lib/refcask-bucket, type: DirectoryOrCreate}}
