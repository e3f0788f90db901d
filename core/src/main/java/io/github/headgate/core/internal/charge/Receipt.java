package io.github.headgate.core.internal.charge;

import io.github.headgate.core.internal.policy.Charge;
import java.util.OptionalLong;

/** How a request has gone so far, for the limits that spend afterwards. */
public interface Receipt {

    /** Of a request that has had no answer. */
    Receipt NONE = () -> 0;

    /** The response's status, or 0 if there was none. */
    int status();

    /** The amount in one of the response's headers; empty if it is absent or malformed. */
    default OptionalLong amountIn(String header) {
        return OptionalLong.empty();
    }

    /** Asked only of a request that was served. */
    default BodyReceipt body() {
        return BodyReceipt.NO_ANSWER;
    }

    /** What a {@code charge} by status or header comes to, in a limit with this {@code cost}. */
    default long amountUnder(Charge charge, long cost) {
        if (!charge.covers(status())) {
            return 0;
        }
        return charge.costHeader() == null
                ? cost
                : amountIn(charge.costHeader()).orElse(cost);
    }

    /** For a request with no upstream. The application's own handlers serve all that they find and do not limit. */
    default boolean isServedLocally() {
        return status() != 404 && status() != 429;
    }
}
