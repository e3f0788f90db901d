groups:
  - name: headgate
    rules:
      - alert: HeadgateShedding
        expr: >
          sum by (job, policy) (rate(headgate_requests_total{outcome="shed"}[5m]))
          / sum by (job, policy) (rate(headgate_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.policy }} sheds {{ $value | humanizePercentage }} of its requests"

      - alert: HeadgateRefusesMany
        expr: >
          sum by (job, policy) (rate(headgate_requests_total{outcome="limited"}[5m]))
          / (sum by (job, policy) (rate(headgate_requests_total[5m])) > 1) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.policy }} refuses {{ $value | humanizePercentage }} of its requests"

      - alert: HeadgateQuotaRefusalsRise
        expr: >
          (sum by (job, quota) (rate(headgate_quota_refused_total[15m])) > 0.1)
          > 3 * sum by (job, quota) (rate(headgate_quota_refused_total[1d]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.quota }} refuses over three times as many requests as on the past day's average"

      - alert: HeadgateChargesEstimated
        expr: >
          sum by (job, policy) (rate(headgate_charges_estimated_total[15m]))
          / sum by (job, policy) (rate(headgate_requests_total{outcome="allowed"}[15m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.policy }} charges an estimate for {{ $value | humanizePercentage }} of its calls, whose responses give no usage"

      - alert: HeadgateRequestsWait
        expr: headgate_waiting > 0 or headgate_concurrency_waiting > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Requests have been waiting under {{ $labels.policy }}{{ $labels.name }} on {{ $labels.instance }} for 15 minutes"

      - alert: HeadgateQuotaTightened
        expr: min by (job, policy, upstream) (headgate_factor) < 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.policy }} gives {{ $value | humanizePercentage }} of its rate limits for {{ $labels.upstream }}"

      - alert: HeadgateKeysUntracked
        expr: increase(headgate_keys_untracked_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.policy }} has no room for more keys, and limits new ones by their address"

      - alert: HeadgateQuotaKeysUntracked
        expr: increase(headgate_quota_untracked_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.quota }} has no room for more anonymous keys, and bills new ones in its overflow row"

      - alert: HeadgateUsageNotSaved
        expr: headgate_usage_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} counts usage in memory only, and would lose it in a crash"

      - alert: HeadgateUsageEventsWait
        expr: headgate_usage_outbox_up == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The receiver of usage events does not take those of {{ $labels.instance }}, so billing falls behind"

      - alert: HeadgateDirectoryTrouble
        expr: sum by (job, outcome) (rate(headgate_directory_lookups_total{outcome=~"failed|malformed"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Look-ups of consumers are {{ $labels.outcome }}, so sign-ups and upgrades may not take effect"

      - alert: HeadgateRedisUnreachable
        expr: headgate_redis_up == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Redis, and follows on-failure"

      - alert: HeadgateReloadRefused
        expr: headgate_reload_failed == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its new configuration, and would not start with it"

      - alert: HeadgateConfigurationsDiffer
        expr: min by (job) (headgate_configuration) != max by (job) (headgate_configuration) or max by (job) (headgate_fleet_differs) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The instances of {{ $labels.job }} do not all run the same limits"

      - alert: HeadgateUndeclaredProxy
        expr: increase(headgate_proxy_refused_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses all clients behind a proxy as one. Set headgate.client.trusted-proxies"

      - alert: HeadgateErrors
        expr: increase(headgate_errors_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Internal errors on {{ $labels.instance }} let requests through unchecked"
