apiVersion: v1
kind: Pod
metadata:
  name: POD_ID
  METADATA
spec:
  restartPolicy: Never
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: git
      image: localhost/git:1
      args:
        - -ec
        - |
          export GIT_EXEC_PATH=/usr/local/bin GIT_TEMPLATE_DIR=
          export GIT_AUTHOR_NAME=pod GIT_COMMITTER_NAME=pod EMAIL=pod@example.com
          busybox mkdir /tmp/work && cd /tmp/work
          SCRIPT
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: token, mountPath: /token}]
  volumes:
    - name: token
      projected:
        sources: [{serviceAccountToken: {audience: refcask, path: jwt}}]
