# Collectors keep no state: run as many as the traffic needs.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tracegrade-collector
spec:
  replicas: 2
  selector:
    matchLabels: { app: tracegrade-collector }
  template:
    metadata:
      labels: { app: tracegrade-collector }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: collector
          image: tracegrade
          readinessProbe: { httpGet: { path: /readyz, port: http } }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          args: [serve, --role, collector, --host, 0.0.0.0]
          env:
            - name: TRACEGRADE_CLICKHOUSE
              valueFrom: { secretKeyRef: { name: tracegrade, key: TRACEGRADE_CLICKHOUSE } }
            - name: TRACEGRADE_SEND_TOKEN
              valueFrom: { secretKeyRef: { name: tracegrade, key: TRACEGRADE_SEND_TOKEN } }
            # For /metrics.
            - name: TRACEGRADE_READ_TOKEN
              valueFrom: { secretKeyRef: { name: tracegrade, key: TRACEGRADE_READ_TOKEN } }
          ports:
            - { name: http, containerPort: 4318 }
            - { name: grpc, containerPort: 4317 }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 1Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: tracegrade-collector
spec:
  selector: { app: tracegrade-collector }
  ports:
    - { name: http, port: 4318 }
    - { name: grpc, port: 4317, appProtocol: grpc }
