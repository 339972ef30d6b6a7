# A static pod for /etc/kubernetes/manifests, on the certificates that kubeadm makes for etcd.
# Put the node's name for control-1, and its address for 192.0.2.10. List every founder in --initial-cluster.
apiVersion: v1
kind: Pod
metadata:
  name: etcd
  namespace: kube-system
  # kubeadm finds the members by these.
  labels: {component: etcd, tier: control-plane}
  annotations:
    kubeadm.kubernetes.io/etcd.advertise-client-urls: https://192.0.2.10:2379
spec:
  hostNetwork: true
  priorityClassName: system-node-critical
  priority: 2000001000
  securityContext:
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: etcd
      image: hedgerow
      imagePullPolicy: IfNotPresent
      args:
        - serve
        - --name=control-1
        - --data-dir=/var/lib/hedgerow
        - --initial-cluster=control-1=https://192.0.2.10:2380
        - --advertise-client-urls=https://192.0.2.10:2379
        - --listen-client-urls=https://127.0.0.1:2379,https://192.0.2.10:2379
        - --listen-metrics-urls=http://127.0.0.1:2381
        - --listen-admin-addr=127.0.0.1:2385
        - --watch-progress-notify-interval=5s
        - --cert-file=/etc/kubernetes/pki/etcd/server.crt
        - --key-file=/etc/kubernetes/pki/etcd/server.key
        - --trusted-ca-file=/etc/kubernetes/pki/etcd/ca.crt
        - --client-cert-auth
        - --peer-cert-file=/etc/kubernetes/pki/etcd/peer.crt
        - --peer-key-file=/etc/kubernetes/pki/etcd/peer.key
        - --peer-trusted-ca-file=/etc/kubernetes/pki/etcd/ca.crt
      startupProbe:
        httpGet: {host: 127.0.0.1, port: 2381, path: /livez}
        periodSeconds: 2
        timeoutSeconds: 5
        failureThreshold: 150
      livenessProbe:
        httpGet: {host: 127.0.0.1, port: 2381, path: /livez}
        periodSeconds: 10
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        httpGet: {host: 127.0.0.1, port: 2381, path: /readyz}
        periodSeconds: 5
        timeoutSeconds: 5
        failureThreshold: 2
      resources:
        requests: {cpu: 500m, memory: 1Gi}
      # Only root can read kubeadm's keys.
      securityContext:
        runAsUser: 0
        runAsGroup: 0
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: data, mountPath: /var/lib/hedgerow}
        - {name: certificates, mountPath: /etc/kubernetes/pki/etcd, readOnly: true}
  volumes:
    - name: data
      hostPath: {path: /var/lib/hedgerow, type: DirectoryOrCreate}
    - name: certificates
      hostPath: {path: /etc/kubernetes/pki/etcd, type: Directory}
