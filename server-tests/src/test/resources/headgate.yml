# The same for every kind of application. A test picks its policy by the X-Policy header, and its own key by X-Key.
server: {address: 127.0.0.1, shutdown: immediate, forward-headers-strategy: framework}
server.tomcat.threads: {max: 10, min-spare: 1}
spring.application.name: shop
spring.main.banner-mode: "off"
spring.cloud.compatibility-verifier.enabled: false
spring.cloud.discovery.client.simple.instances.stock: [{uri: "${upstream}"}]
resilience4j.timelimiter.instances.impatient.timeout-duration: 500ms
logging.level: {root: warn, io.github.headgate: info}
management.endpoints.web.exposure.include: health,headgate,metrics,refresh
management.endpoint.headgate.access: unrestricted
headgate:
  client: {trusted-proxies: none, consumer-header: X-Consumer}
  directory.url: ${upstream}/directory
  usage.path: /quota
  redis.timeout: 2s
  global-policies: [rate, quota, places, turns, permits, guard, signals, tokens, by-field, by-login, shared, trial]
  routes.tenants.policies: [by-tenant]
  policies:
    rate:
      when.headers.X-Policy: rate
      rate-limits: [{selectors: ["header:X-Key"], windows: [2/1h]}]
    quota:
      when.headers.X-Policy: quota
      quotas: [{name: calls, selectors: ["header:X-Key"], limit: 3, per: lifetime}]
    places:
      when.headers.X-Policy: places
      in-flight: [{selectors: ["header:X-Key"], limit: 1}]
    turns:
      when.headers.X-Policy: turns
      in-flight: [{selectors: ["header:X-Key"], limit: 1, max-wait: 1m, store: redis}]
    permits:
      when.headers.X-Policy: permits
      concurrency: {algorithm: fixed, max-limit: 1, initial-limit: 1, max-wait: 1m, scope: policy}
    guard:
      when.headers.X-Policy: guard
      concurrency: {algorithm: capacity, scope: service}
    signals:
      when.headers.X-Policy: signals
      rate-limits: [{selectors: ["header:X-Key"], windows: [1000/1s]}]
      adaptive: {origin-signals: [retry-after], scope: policy}
    tokens:
      when.headers.X-Policy: tokens
      quotas: [{name: tokens, selectors: ["header:X-Key"], limit: 100000, per: lifetime, charge.tokens: {input: 1, output: 1}}]
    by-field:
      when.headers.X-Policy: by-field
      rate-limits: [{selectors: ["header:X-Key", "body:user"], windows: [1/1h]}]
    by-login:
      when.headers.X-Policy: by-login
      rate-limits: [{selectors: [consumer], windows: [2/1h]}]
    by-tenant:
      rate-limits: [{selectors: ["path-variable:tenant"], windows: [1/1h]}]
    shared:
      when.headers.X-Policy: shared
      quotas: [{name: shared, selectors: ["header:X-Key"], limit: 5, per: lifetime, store: redis}]
    trial:
      when.headers.X-Policy: trial
      dry-run: true
      rate-limits: [{selectors: ["header:X-Key", "body:user"], windows: [1/1h]}]
    attached:
      rate-limits: [{selectors: ["header:X-Key"], windows: [1/1h]}]
