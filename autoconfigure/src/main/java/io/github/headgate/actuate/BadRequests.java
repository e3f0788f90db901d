package io.github.headgate.actuate;

import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;

/** Makes the error that the actuator answers with 400. */
final class BadRequests {

    private BadRequests() {}

    static InvalidEndpointRequestException request(String fix) {
        return new InvalidEndpointRequestException(fix, fix);
    }
}
