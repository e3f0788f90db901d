package io.github.headgate.internal.redis;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.cluster.PartitionSelectorException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.springframework.core.NestedExceptionUtils;

/** The ways in which a command can fail. */
enum Failure {

    /** Its slot is being moved, and its keys are not all on one node. Redis itself is well. */
    KEYS_APART,

    /** The nodes sent it to and fro, as they do until they agree who has a slot. */
    REDIRECTED,

    /** The connection was closed before it was written, or knows no way to its node. */
    UNSENT,

    /** The connection was closed before the reply came. */
    CUT_OFF,

    /** Redis would not begin it, with an error that has a code of its own, such as {@code OOM} or {@code NOPERM}. */
    REFUSED,

    /** A timeout, or an error that may come from a proxy that has lost the reply. */
    UNANSWERED;

    private static final Pattern ERROR_CODE = Pattern.compile("(?!ERR )[A-Z]{3,} ");

    static Failure of(Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        String message = String.valueOf(cause.getMessage());
        if (cause instanceof TimeoutException) {
            return UNANSWERED;
        } else if (!(cause instanceof RedisCommandExecutionException)) {
            // Lettuce has no type for a command that it rejects unwritten, because the connection is lost.
            return cause instanceof PartitionSelectorException || message.startsWith("Currently not connected")
                    ? UNSENT
                    : CUT_OFF;
        } else if (message.startsWith("TRYAGAIN ")) {
            return KEYS_APART;
        } else if (message.startsWith("MOVED ") || message.startsWith("ASK ")) {
            return REDIRECTED;
        }
        return ERROR_CODE.matcher(message).lookingAt() ? REFUSED : UNANSWERED;
    }

    boolean mayHaveRun() {
        return this == CUT_OFF || this == UNANSWERED;
    }

    boolean needsNewConnection() {
        return this == UNSENT || this == CUT_OFF;
    }

    /** Whether another try may succeed a moment later. */
    boolean isTransient() {
        return this != REFUSED && this != UNANSWERED;
    }
}
