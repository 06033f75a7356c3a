# An OpenTelemetry Collector that forwards to tracegrade. Add your other exporters to the same pipelines.
# Put no sampler in front of this exporter: a span that is dropped here is a step that the rules never see.
receivers:
  otlp:
    protocols:
      grpc: { endpoint: "${env:LISTEN_HOST:-localhost}:4317" }
      http: { endpoint: "${env:LISTEN_HOST:-localhost}:4318" }

processors:
  batch: { timeout: 200ms, send_batch_size: 512, send_batch_max_size: 2048 }

exporters:
  otlphttp/tracegrade:
    endpoint: ${env:TRACEGRADE_URL}
    headers:
      authorization: Bearer ${env:TRACEGRADE_SEND_TOKEN}
    retry_on_failure: { initial_interval: 1s, max_elapsed_time: 1h }

service:
  pipelines:
    traces: { receivers: [otlp], processors: [batch], exporters: [otlphttp/tracegrade] }
    # Some instrumentations put the messages in log records.
    logs: { receivers: [otlp], processors: [batch], exporters: [otlphttp/tracegrade] }
