# PREFIX and BREAKER stand for what the two gateways spell differently.
PREFIX.routes:
  - {id: tenants, uri: "${upstream}", predicates: ["Path=/tenants/{tenant}"]}
  - {id: by-method, uri: "${upstream}", predicates: ["Path=/only", "Method=POST"]}
  - {id: attached, uri: "${upstream}", predicates: ["Path=/attached"], metadata.headgate-policies: [attached]}
  - {id: by-header, uri: "${upstream}", predicates: ["Header=X-Route,yes"], metadata.headgate-policies: [attached]}
  - {id: dead, uri: "http://127.0.0.1:${dead}", predicates: ["Path=/dead"]}
  - {id: stock, uri: "lb://stock", predicates: ["Path=/stock/**"], filters: [StripPrefix=1]}
  - {id: alias, uri: "forward:/attached", predicates: ["Path=/alias"]}
  - id: breaker
    uri: ${upstream}
    predicates: ["Path=/breaker/**"]
    filters: [StripPrefix=1, {name: CircuitBreaker, args: {BREAKER: impatient}}]
  - {id: moved, uri: "${upstream}", predicates: ["Path=/before"]}
  - {id: api, uri: "${upstream}", predicates: ["Path=/api/**,/secure/**"], filters: [StripPrefix=1]}
