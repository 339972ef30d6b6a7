# Turns the static pod that kubeadm writes for etcd into a Hedgerow member. The image has a command called etcd.
spec:
  containers:
    - name: etcd
      image: hedgerow
      resources:
        requests: {memory: 1Gi}
      # Only root can read kubeadm's keys.
      securityContext: {runAsUser: 0, runAsGroup: 0}
      env:
        - {name: ETCD_LISTEN_ADMIN_ADDR, value: "127.0.0.1:2385"}
