# Alerts on tracegrade's own health. Scrape /metrics as the job "tracegrade", with the read token as bearer credentials.
groups:
  - name: tracegrade
    rules:
      - alert: TracegradeDown
        expr: up{job="tracegrade"} == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} does not answer." }
      - alert: TracegradeCannotStore
        expr: sum by (instance) (rate(tracegrade_otlp_requests_total{code="503"}[5m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "Exporters get 503: the database is away, the disk is full, or the load is too high." }
      - alert: TracegradeLosesSpans
        expr: >-
          sum by (instance) (rate(tracegrade_otlp_requests_total{code=~"4.."}[15m])) > 0
          or sum by (instance) (rate(tracegrade_otlp_records_total{result="rejected"}[15m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "Spans are refused for good: a wrong token, bad data, or a limit." }
      - alert: TracegradeGradingLags
        expr: tracegrade_backlog_seconds > 60
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Verdicts are {{ $value | humanizeDuration }} behind." }
      - alert: TracegradeRulesNotLoaded
        expr: tracegrade_rules_reload_failed == 1
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "The rule files have errors, so older rules are in force." }
      - alert: TracegradeRuleThrows
        expr: sum by (rule) (increase(tracegrade_rule_results_total{result="threw"}[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: "The rule {{ $labels.rule }} throws on live traces." }
      - alert: TracegradeAlertsNotDelivered
        expr: tracegrade_alert_webhooks_failing > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "A webhook does not take tracegrade's alerts." }
