headgate:
  client:
    trusted-proxies: [127.0.0.1]     # The demo's clients name their addresses, as a load balancer would.

  # Policies attach at five levels. A request must pass all that apply.
  global-policies: [per-client]
  listeners:
    public:
      port: ${server.port}
      policies: [stricter-per-client]
  services:
    orders:
      uris: ["http://127.0.0.1:${demo.port}"]
      policies: [orders-guard]
  routes:
    hello:
      policies: [five-a-minute]
    api:
      policies: [customers-only]
    model:
      policies: [model-budget]
    provider:
      policies: [provider-pace]
  consumers:
    acme:
      api-keys: [demo-key]           # curl -H 'X-API-Key: demo-key' localhost:8080/orders/1
      policies: [gold-plan]
    team-blue:                       # Its members share its plan:  curl -i -H 'X-API-Key: ann-key' localhost:8080/api/weather
      policies: [team-plan]
    ann: {api-keys: [ann-key], group: team-blue}
    bob: {api-keys: [bob-key], group: team-blue}
    team-red: {}
    cyd: {api-keys: [cyd-key], group: team-red}

  prices:
    models:                          # Dollars for a million tokens.
      large: {input: 150, output: 600}
      small: {input: 1.50, output: 6}

  # Other consumers are looked up:   curl -i -H 'X-API-Key: hobbyist-key' localhost:8080/api/weather
  directory:
    url: http://127.0.0.1:${demo.port}/consumers
    cache: 5s
  usage:
    file: target/usage-${server.port}.db
    path: /quota

  policies:
    per-client:                      # Each address gets 50 a second, and may save up 100.
      rate-limits:
        - selectors: [ip]
          windows:
            - {requests: 50, per: 1s, burst: 100}

    stricter-per-client:             # On trial: it counts whom it would refuse, and refuses nobody.
      dry-run: true
      rate-limits:
        - selectors: [ip]
          windows:
            - {requests: 20, per: 1s}

    orders-guard:
      rate-limits:
        - selectors: [service]
          windows:
            - {requests: 600, per: 1s}
      adaptive:                      # The quota above shrinks while the upstream fails, is slow, or asks for a pause.
        ewma-window: 2s
        origin-signals: [retry-after]
      concurrency:                   # Finds out how many requests the upstream can take at once.
        algorithm: capacity
        fair-share: [credential]

    five-a-minute:
      rate-limits:
        - selectors: [ip]
          windows:
            - {requests: 5, per: 1m}

    gold-plan:
      replaces: [per-client]
      priority: critical
      rate-limits:
        - selectors: [credential]
          windows:
            - {requests: 500, per: 1s}
            - {requests: 1000000, per: 1d}

    customers-only:
      require-consumer: true

    free-plan:                       # The directory attaches these two. They share a name, so an upgrade keeps the count.
      quotas:
        - {name: calls, limit: 10, per: day, warn-at: [80%]}
      when:
        paths: [/api/**]

    paid-plan:
      quotas:
        - {name: calls, limit: 100000, per: day, overage: true}
      when:
        paths: [/api/**]

    team-plan:                       # A prepaid balance. It starts with five calls, and docs/demo.md tops it up.
      quotas:
        - {name: balance, selectors: [group], limit: 5, per: lifetime, warn-at: [80%], report-by: [day, consumer]}
      when:
        paths: [/api/**]

    model-budget:                    # Each team gets a dollar a month over both models, and each member two streams.
      require-consumer: true
      quotas:
        - {name: spend, selectors: [group], limit: 1.00, per: month, charge: {money: true}, report-by: [model, consumer]}
      in-flight:
        - {selectors: [consumer], limit: 2}

    provider-pace:                   # The provider takes ten calls a second, so the others wait for their turn.
      rate-limits:
        - selectors: []
          max-wait: 3s
          windows:
            - {requests: 10, per: 1s, burst: 1}

    background-work:                 # Attached in its route's metadata, below. Shed first under overload.
      priority: sheddable

spring:
  main:
    banner-mode: "off"
  cloud:
    gateway:
      server:
        webflux:
          httpclient:
            response-timeout: 3s     # Without one, the adaptive factor would miss a hung upstream.
          routes:
            - id: hello
              uri: http://127.0.0.1:${demo.port}
              predicates: [Path=/hello]
            - id: api
              uri: http://127.0.0.1:${demo.port}
              predicates: [Path=/api/**]
            - id: model
              uri: http://127.0.0.1:${demo.port}
              predicates: [Path=/v1/**]
            - id: provider
              uri: http://127.0.0.1:${demo.port}
              predicates: [Path=/provider]
            - id: orders
              uri: http://127.0.0.1:${demo.port}
              predicates: [Path=/orders/**]
            - id: reports
              uri: http://127.0.0.1:${demo.port}
              predicates: [Path=/reports/**]
              metadata:
                headgate-policies: [background-work]

management:
  endpoints:
    web:
      exposure:
        include: [health, headgate, metrics, prometheus, refresh]
  endpoint:
    headgate:
      access: unrestricted           # Allows overrides. Put the endpoint behind security before doing this elsewhere.

logging:
  level:
    root: warn
    io.github.headgate: info
    org.hibernate.validator: error

server:
  address: 127.0.0.1
  port: 8080

demo:
  port: 8081
  traffic: calm
