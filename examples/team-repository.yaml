# A repository with people, rules, and Secrets for Tekton and Flux. See docs/gitrepository.md.
apiVersion: refcask.dev/v1alpha1
kind: GitRepository
metadata: {name: ledger, namespace: payments}
spec:
  backendRef: {name: main, namespace: refcask}
  members:
    - {principal: "group:sso:payments", role: writer}
    - {principal: "group:sso:payments-leads", role: admin}
    - {principal: "user:kubernetes:system:serviceaccount:payments:release", role: writer}
  maintainers: ["group:sso:payments-leads"]
  protections:
    - {pattern: refs/heads/main, noForcePush: true, noDelete: true}
    - {pattern: refs/tags/**, leastRole: admin}
  credentials:
    - {secretName: ledger-flux, role: reader}
    - secretName: ledger-tekton
      role: writer
      type: kubernetes.io/basic-auth
      annotations: {tekton.dev/git-0: "https://git.example.com"}
  retention: 90d
