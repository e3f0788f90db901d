package io.github.headgate.internal.directory;

import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.logging.ThrottledLog;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.web.server.ResponseStatusException;

/** How look-ups have ended, for operators. Each kind of trouble is logged with its cause. */
public final class DirectoryStatistics {

    public enum Result {
        FOUND,
        UNKNOWN,
        FAILED,
        MALFORMED,
        /** Not sent, to protect the directory. */
        TURNED_AWAY;

        /** The spelling in meters and in the endpoint. */
        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private final AtomicLongArray counts = new AtomicLongArray(Result.values().length);
    private final ThrottledLog log;
    private volatile @Nullable String problem;

    DirectoryStatistics(Ticker ticker) {
        log = new ThrottledLog(ticker);
    }

    @SuppressWarnings("EnumOrdinal") // Only an index within this process.
    public long count(Result result) {
        return counts.get(result.ordinal());
    }

    /** Why the latest call got no answer; null if it got one. */
    public @Nullable String problem() {
        return problem;
    }

    void answered(boolean found) {
        problem = null;
        add(found ? Result.FOUND : Result.UNKNOWN);
    }

    void failed(Throwable failure) {
        if (failure instanceof DirectoryCalls.NotSentException) {
            warn(
                    Result.TURNED_AWAY,
                    "Look-ups are being turned away to protect the consumer directory, because too many find nobody or it is slow.");
        } else if (failure instanceof MalformedAnswerException) {
            problem = null;
            warn(Result.MALFORMED, "An answer of the consumer directory is malformed: " + failure.getMessage() + ".");
        } else {
            String cause = causeOf(failure);
            problem = cause;
            warn(Result.FAILED, "The consumer directory failed: " + cause + ".");
        }
    }

    /** Any other message may quote the URL or a database's password. */
    private static String causeOf(Throwable failure) {
        if (failure instanceof ResponseStatusException refusal) {
            return "status " + refusal.getStatusCode().value();
        }
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        if (cause instanceof TimeoutException) {
            return "no answer within the timeout";
        }
        return cause instanceof SocketException || cause instanceof UnknownHostException
                ? cause.toString()
                : cause.getClass().getName();
    }

    private void warn(Result result, String text) {
        add(result);
        if (log.isDue(result.label())) {
            ThrottledLog.later(logger -> logger.warn(text + " Consumers that were found before keep working."));
        }
    }

    @SuppressWarnings("EnumOrdinal")
    private void add(Result result) {
        counts.incrementAndGet(result.ordinal());
    }
}
