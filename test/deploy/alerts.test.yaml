# Run by test/deploy/check. A case without exp_alerts expects silence.
rule_files: [../../deploy/alerts.yaml]
tests:
  - name: A restart is quiet, and a replica that stays down is not
    interval: 1m
    input_series:
      - { series: 'up{job="readgate", instance="a"}', values: 1 0 1 0 0 0 }
    alert_rule_test:
      - { alertname: ReadgateDown, eval_time: 1m }
      - { alertname: ReadgateDown, eval_time: 4m }
      - alertname: ReadgateDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, job: readgate, instance: a }
            exp_annotations: { summary: "A replica cannot be scraped. Check that it runs, and its metrics key." }

  - name: A job without targets counts as down
    interval: 1m
    input_series:
      - { series: 'other{job="readgate", instance="a"}', values: 1x5 }
    alert_rule_test:
      - { alertname: ReadgateDown, eval_time: 1m }
      - alertname: ReadgateDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, job: readgate }
            exp_annotations: { summary: "A replica cannot be scraped. Check that it runs, and its metrics key." }

  - name: The store is down for a minute
    interval: 1m
    input_series:
      - { series: 'readgate_store_writable{job="readgate", instance="a"}', values: 1 0 1 0 0 }
    alert_rule_test:
      - { alertname: ReadgateStoreDown, eval_time: 1m }
      - alertname: ReadgateStoreDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical, job: readgate, instance: a }
            exp_annotations: { summary: "The store cannot be written, so nothing is read. The log has the cause." }

  - name: A token stays rejected
    interval: 1m
    input_series:
      - { series: 'readgate_token_rejected{job="readgate", instance="a", credential="bot"}', values: 0 1 1 1 }
    alert_rule_test:
      - { alertname: ReadgateTokenRejected, eval_time: 1m }
      - alertname: ReadgateTokenRejected
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, job: readgate, instance: a, credential: bot }
            exp_annotations: { summary: "Slack rejects a token. Run readgate doctor." }

  - name: A few failures and any number of rate limits are not an outage
    interval: 1m
    input_series:
      - { series: 'readgate_slack_calls_total{job="readgate", instance="a", outcome="ok"}', values: 0+100x30 }
      - { series: 'readgate_slack_calls_total{job="readgate", instance="a", outcome="rate_limited"}', values: 0+100x30 }
      - {
          series: 'readgate_slack_calls_total{job="readgate", instance="a", outcome="timeout"}',
          values: 0+1x14 100+200x15,
        }
    alert_rule_test:
      - { alertname: ReadgateSlackFailing, eval_time: 14m }
      - alertname: ReadgateSlackFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: warning, job: readgate }
            exp_annotations:
              { summary: "Over a fifth of the calls to Slack fail. Check Slack's status and the network." }

  - name: One burst is quiet, and a lasting rate limit is not
    interval: 1m
    input_series:
      - {
          series: 'readgate_slack_wait_seconds_count{job="readgate", instance="a", outcome="later", method="users.info"}',
          values: 0 9x13 10+1x20,
        }
    alert_rule_test:
      - { alertname: ReadgateRateLimited, eval_time: 12m }
      - alertname: ReadgateRateLimited
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, job: readgate, method: users.info }
            exp_annotations: { summary: "Slack's rate limits keep turning calls away. See docs/capacity.md." }

  - name: 503s count only while the store is well
    interval: 1m
    input_series:
      - { series: 'readgate_http_responses_total{job="readgate", instance="a", status="503"}', values: 0+5x30 }
      - { series: 'readgate_store_writable{job="readgate", instance="a"}', values: 0x14 1x15 }
    alert_rule_test:
      - { alertname: ReadgateOverloaded, eval_time: 14m }
      - alertname: ReadgateOverloaded
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: warning, job: readgate, instance: a, status: "503" }
            exp_annotations: { summary: "A replica keeps answering 503. Check /healthz and READGATE_MAX_IN_FLIGHT." }

  - name: Errors count unless the store's outage explains them
    interval: 1m
    input_series:
      - { series: 'readgate_errors_total{job="readgate", instance="a"}', values: 0 50 90x17 91x5 }
      - { series: 'readgate_store_writable{job="readgate", instance="a"}', values: 1 0 0 1x25 }
    alert_rule_test:
      - { alertname: ReadgateErrors, eval_time: 5m }
      - { alertname: ReadgateErrors, eval_time: 15m }
      - alertname: ReadgateErrors
        eval_time: 22m
        exp_alerts:
          - exp_labels: { severity: warning, job: readgate, instance: a }
            exp_annotations: { summary: "Calls have failed on an error. See the log." }
