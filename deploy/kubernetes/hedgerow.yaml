# Three members with mutual TLS. They need the Secret hedgerow-tls, with tls.crt, tls.key and ca.crt.
apiVersion: v1
kind: Service
metadata:
  name: hedgerow-members
  labels: {app.kubernetes.io/name: hedgerow}
spec:
  clusterIP: None
  # No member is ready until a majority have found each other by these names.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: hedgerow}
  ports:
    - {name: peer, port: 2380, targetPort: peer}
    - {name: metrics, port: 2381, targetPort: metrics}
---
apiVersion: v1
kind: Service
metadata:
  name: hedgerow
  labels: {app.kubernetes.io/name: hedgerow}
spec:
  selector: {app.kubernetes.io/name: hedgerow}
  ports:
    - {name: client, port: 2379, targetPort: client}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hedgerow
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: hedgerow}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hedgerow
spec:
  serviceName: hedgerow-members
  replicas: 3
  # The first start waits for all founders, so none can wait for another to be ready.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: hedgerow}
  template:
    metadata:
      labels: {app.kubernetes.io/name: hedgerow}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: hedgerow}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hedgerow
          image: hedgerow
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --name=$(POD_NAME)
            - --data-dir=/var/lib/hedgerow/data
            - --initial-cluster=hedgerow-0=https://hedgerow-0.$(DOMAIN):2380,hedgerow-1=https://hedgerow-1.$(DOMAIN):2380,hedgerow-2=https://hedgerow-2.$(DOMAIN):2380
            - --advertise-client-urls=https://$(POD_NAME).$(DOMAIN):2379
            - --listen-client-urls=https://$(POD_IP):2379
            - --listen-peer-urls=https://$(POD_IP):2380
            - --listen-metrics-urls=http://$(POD_IP):2381
            - --listen-admin-addr=$(POD_IP):2385
            - --cert-file=/etc/hedgerow/tls.crt
            - --key-file=/etc/hedgerow/tls.key
            - --trusted-ca-file=/etc/hedgerow/ca.crt
            - --client-cert-auth
            - --peer-cert-file=/etc/hedgerow/tls.crt
            - --peer-key-file=/etc/hedgerow/tls.key
            - --peer-trusted-ca-file=/etc/hedgerow/ca.crt
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - {name: DOMAIN, value: hedgerow-members.$(NAMESPACE).svc}
            - {name: HEDGEROW_OPTS, value: -Xmx512m}
          ports:
            - {name: client, containerPort: 2379}
            - {name: peer, containerPort: 2380}
            - {name: metrics, containerPort: 2381}
            - {name: admin, containerPort: 2385}
          # /livez does not need a majority, so an outage restarts nobody.
          startupProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          # The heap, 256 MiB for RocksDB, and room for the JVM, buffers and cached files.
          resources:
            requests: {cpu: 500m, memory: 1536Mi}
            limits: {memory: 1536Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/hedgerow}
            - {name: tls, mountPath: /etc/hedgerow, readOnly: true}
            # Native libraries are unpacked here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tls
          secret: {secretName: hedgerow-tls, defaultMode: 0440}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
