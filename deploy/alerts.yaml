# Prometheus alert rules, for a scrape job named readgate.
groups:
  - name: readgate
    rules:
      - alert: ReadgateDown
        expr: up{job="readgate"} == 0 or absent(up{job="readgate"})
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "A replica cannot be scraped. Check that it runs, and its metrics key." }
      - alert: ReadgateStoreDown
        expr: readgate_store_writable == 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "The store cannot be written, so nothing is read. The log has the cause." }
      - alert: ReadgateTokenRejected
        expr: readgate_token_rejected == 1
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "Slack rejects a token. Run readgate doctor." }
      - alert: ReadgateSlackFailing
        expr: >
          sum by (job) (rate(readgate_slack_calls_total{outcome=~"timeout|network|server|malformed"}[5m]))
          / sum by (job) (rate(readgate_slack_calls_total[5m])) > 0.2
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Over a fifth of the calls to Slack fail. Check Slack's status and the network." }
      - alert: ReadgateRateLimited
        expr: sum by (job, method) (rate(readgate_slack_wait_seconds_count{outcome="later"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Slack's rate limits keep turning calls away. See docs/capacity.md." }
      - alert: ReadgateOverloaded
        expr: rate(readgate_http_responses_total{status="503"}[5m]) > 0 and on (job, instance) readgate_store_writable == 1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "A replica keeps answering 503. Check /healthz and READGATE_MAX_IN_FLIGHT." }
      - alert: ReadgateErrors
        expr: increase(readgate_errors_total[10m]) > 0 and on (job, instance) min_over_time(readgate_store_writable[10m]) == 1
        labels: { severity: warning }
        annotations: { summary: "Calls have failed on an error. See the log." }
