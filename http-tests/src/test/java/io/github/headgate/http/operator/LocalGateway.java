package io.github.headgate.http.operator;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Time;

/** The gateway with no Redis that this package's tests share. Its clocks stand still. */
final class LocalGateway {

    static final Gateway GATEWAY = Gateway.start(
            OperatorGateways.surroundings() + OperatorGateways.WRITABLE
                    + "management.endpoints.web.cors.allowed-origins: https://admin.example\nmanagement.endpoints.web.cors.allowed-methods: POST",
            "",
            Time.class);

    private LocalGateway() {}
}
