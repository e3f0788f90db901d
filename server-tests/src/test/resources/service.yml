headgate.routes.tenants.paths: /tenants/**
