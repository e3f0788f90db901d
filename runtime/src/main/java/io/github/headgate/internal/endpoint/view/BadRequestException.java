package io.github.headgate.internal.endpoint.view;

import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** An operator's request that cannot be carried out as it stands. */
public final class BadRequestException extends ResponseStatusException {
    private static final long serialVersionUID = 1;

    public BadRequestException(String fix) {
        super(HttpStatus.BAD_REQUEST, fix);
    }
}
