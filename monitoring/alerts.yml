# Prometheus alert rules for Hedgerow's etcd server. docs/monitoring.md says what to do about each.
# A rule that uses a name which other programs export too selects the jobs whose names contain "etcd" or "hedgerow".
groups:
  - name: hedgerow-availability
    rules:
      - alert: HedgerowMemberDown
        expr: up{job=~".*(etcd|hedgerow).*"} == 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer Prometheus."

      - alert: HedgerowPeerUnreachable
        expr: hedgerow_peer_reachable == 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has no working link to the member {{ $labels.member }}."

      - alert: HedgerowNoLeader
        expr: etcd_server_has_leader{job=~".*(etcd|hedgerow).*"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gets no answer from a majority, so its clients cannot write."

      - alert: HedgerowMemberNotServing
        expr: hedgerow_server_state{state=~"CATCHING_UP|REPAIRING|HALTED|UNAVAILABLE"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has been {{ $labels.state }} for ten minutes."

      - alert: HedgerowLeaderUnsteady
        expr: increase(hedgerow_leader_changes_total[15m]) > 6
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has seen {{ $value | humanize }} new leaders in 15 minutes."

      - alert: HedgerowWritesTimingOut
        expr: increase(hedgerow_commands_failed_total[15m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Writes through {{ $labels.instance }} have timed out, and their clients cannot tell whether they applied."

      - alert: HedgerowCallsFailing
        expr: |
          sum by (job, instance) (rate(grpc_server_handled_total{job=~".*(etcd|hedgerow).*", grpc_type="unary",
            grpc_code=~"Unavailable|DeadlineExceeded|ResourceExhausted|Internal|Unknown",
            grpc_service!~"v3lockpb.Lock|v3electionpb.Election"}[5m]))
          / sum by (job, instance) (rate(grpc_server_handled_total{grpc_type="unary"}[5m]))
          > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} fails {{ $value | humanizePercentage }} of its calls."

  - name: hedgerow-latency
    rules:
      - alert: HedgerowCallsSlow
        expr: |
          histogram_quantile(0.99, sum by (job, instance, le) (rate(grpc_server_handling_seconds_bucket{
            job=~".*(etcd|hedgerow).*", grpc_method=~"Range|Put|DeleteRange|Txn"}[5m])))
          > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One in a hundred reads and writes on {{ $labels.instance }} takes {{ $value | humanizeDuration }}."

      - alert: HedgerowLinkSlow
        expr: |
          histogram_quantile(0.9, rate(etcd_network_peer_round_trip_time_seconds_bucket{job=~".*(etcd|hedgerow).*"}[5m]))
          > 0.4
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One in ten pings from {{ $labels.instance }} to {{ $labels.To }} takes {{ $value | humanizeDuration }}."

      - alert: HedgerowDiskSlow
        expr: |
          histogram_quantile(0.99, rate(etcd_disk_wal_fsync_duration_seconds_bucket{job=~".*(etcd|hedgerow).*"}[5m]))
          > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One in a hundred syncs on {{ $labels.instance }} takes {{ $value | humanizeDuration }}."

  - name: hedgerow-room
    rules:
      - alert: HedgerowQuotaNearlySpent
        expr: hedgerow_store_bytes / hedgerow_store_quota_bytes > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The store on {{ $labels.instance }} holds {{ $value | humanizePercentage }} of its quota."

      - alert: HedgerowQuotaAlarm
        expr: hedgerow_store_alarm == 1
        labels: {severity: critical}
        annotations:
          summary: "The NOSPACE alarm is raised on {{ $labels.instance }}, so the cluster refuses puts."

      - alert: HedgerowDiskFull
        expr: hedgerow_server_state{state="DISK_FULL"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The disk of {{ $labels.instance }} is full, so it casts no vote and takes no write."

      - alert: HedgerowFilesNearlySpent
        expr: process_open_fds{job=~".*(etcd|hedgerow).*"} / process_max_fds > 0.7
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanizePercentage }} of the files open that it may."
