images: {pullPolicy: Never}
operator:
  cleanupSeconds: 3
  env:
    # Short-lived JVMs on few cores start sooner without the optimising compiler.
    - {name: JDK_JAVA_OPTIONS, value: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC}
store: {enabled: true, image: "localhost/seaweedfs:1", storageClassName: bucket, size: 1Gi}
