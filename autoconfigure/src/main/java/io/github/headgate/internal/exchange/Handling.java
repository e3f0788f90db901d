package io.github.headgate.internal.exchange;

import io.netty.buffer.ByteBuf;

/** Follows a request while a service's own handler has it. */
public interface Handling {

    /** The status and the headers are final, and Headgate has not added its own yet. */
    void onCommit();

    /** Whether {@link #onBytes} has any use. */
    boolean wantsBody();

    /** Some of the response's body, before the client has it. */
    void onBytes(ByteBuf bytes);

    /** The handler has written all of it, or has failed. */
    void onBodyEnd(boolean whole);

    /** The request has ended with no answer. */
    void onAbandoned();
}
