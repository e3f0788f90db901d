package io.github.headgate.core.rate;

import java.util.OptionalLong;

/** How an admitted request ended, for the rules that spend afterwards. */
public interface Receipt {

    /** The response's status, or 0 if there was none. */
    int status();

    /** The amount in one of the upstream's headers; empty if it is absent or malformed. */
    OptionalLong amountIn(String header);
}
