package io.github.headgate.core.internal.admission;

/** The moments at which claims end. Reaching one ends the claims of those before it too. */
public enum Milestone {
    /** The upstream's final headers have come, after any retries. */
    UPSTREAM_HEADERS,
    /** The status and the headers are about to go to the client. */
    RESPONSE,
    /** The last byte of the upstream's body has come. */
    BODY,
    /** The request has ended, or its client has left. */
    END
}
