package io.github.headgate.actuate.internal.view;

import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;

/** Makes the error that the actuator answers with 400. */
public final class BadRequests {

    private BadRequests() {}

    public static InvalidEndpointRequestException request(String fix) {
        return new InvalidEndpointRequestException(fix, fix);
    }
}
