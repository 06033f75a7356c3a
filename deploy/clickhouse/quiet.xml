<!-- tracegrade makes many small queries. Logging each would take more disk than the traces, and would keep their ids
     and users' search text after an erasure. -->
<clickhouse>
  <logger>
    <level>warning</level>
    <console>true</console>
  </logger>
  <asynchronous_insert_log remove="remove"/>
  <asynchronous_metric_log remove="remove"/>
  <metric_log remove="remove"/>
  <opentelemetry_span_log remove="remove"/>
  <part_log remove="remove"/>
  <processors_profile_log remove="remove"/>
  <query_log remove="remove"/>
  <query_metric_log remove="remove"/>
  <query_thread_log remove="remove"/>
  <query_views_log remove="remove"/>
  <text_log remove="remove"/>
  <trace_log remove="remove"/>
</clickhouse>
