package io.github.headgate.core.internal.charge;

/** What a request does at a model API. */
public enum ModelUse {
    /** It may run a model, and its response says what that cost. */
    CALL,
    /** It reads or cancels an earlier call, whose usage its response repeats, or it reads a file or the list of models. */
    READ,
    /** It starts work whose usage does not pass the gateway. */
    BATCH,
    /** It opens a WebSocket or a realtime session, whose messages are not read. */
    SESSION
}
