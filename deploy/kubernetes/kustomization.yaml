# Bring your own ClickHouse, image and secret, then: kubectl apply -k deploy/kubernetes
#   kubectl create secret generic tracegrade --from-literal=TRACEGRADE_CLICKHOUSE=http://user:password@host:8123/tracegrade \
#     --from-literal=TRACEGRADE_SEND_TOKEN=… --from-literal=TRACEGRADE_READ_TOKEN=… --from-literal=TRACEGRADE_ADMIN_TOKEN=…
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [collector.yaml, grader.yaml]
images:
  - { name: tracegrade, newName: tracegrade, newTag: 0.1.0 }
