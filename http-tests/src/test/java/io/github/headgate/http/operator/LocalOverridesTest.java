package io.github.headgate.http.operator;

import io.github.headgate.http.Gateway;

class LocalOverridesTest extends OverrideCases {

    @Override
    Gateway gateway() {
        return LocalGateway.GATEWAY;
    }
}
