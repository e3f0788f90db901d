headgate.routes.tenants.paths: /tenants/**
headgate.routes.by-method: {paths: /only, methods: POST}
