package io.github.headgate.internal.upstream;

import io.github.headgate.core.internal.admission.Duties;
import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.exchange.UpstreamAnswer;
import io.github.headgate.internal.metering.ResponseMeter;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * Follows the body of one try's response, for a request that holds places or reservations. They end at its last byte,
 * before the client has that byte, so that the client's next request finds them free.
 */
public final class ResponseBody {

    /** How long a response is read on after its client has left, if only the usage is still to come. */
    public static final Duration LONGEST_READING_ON = Duration.ofSeconds(2);

    /** A crash loses what has streamed since the last charge. */
    private static final long CHARGE_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Null unless a limit is charged by what the body says. */
    public final @Nullable ResponseMeter meter;

    private final Ticket ticket;
    private long bytesLeft;
    private long chargedAt = System.nanoTime();

    public ResponseBody(UpstreamCall call, UpstreamAnswer answer) {
        this.ticket = call.ticket;
        Duties duties = ticket.duties();
        String coding = String.join(",", answer.headers().getAll(HttpHeaders.CONTENT_ENCODING));
        String length = answer.headers().get(HttpHeaders.CONTENT_LENGTH);
        this.meter = duties.metering() == Duties.Metering.NONE
                ? null
                : new ResponseMeter(answer.status(), coding, duties.costFields());
        this.bytesLeft = length == null ? Long.MAX_VALUE : Long.parseLong(length);
        if (meter != null) {
            call.state.watchBody(meter::finish, Runnable::run);
        }
    }

    public void onBytes(ByteBuf bytes) {
        if (meter != null) {
            meter.feed(bytes);
        }
        bytesLeft -= bytes.readableBytes();
        if (bytesLeft <= 0) {
            onEnd(true);
        } else if (meter != null && System.nanoTime() - chargedAt >= CHARGE_PERIOD_NANOS) {
            chargedAt = System.nanoTime();
            ticket.chargeSoFar(meter.soFar());
        }
    }

    public void onEnd(boolean whole) {
        if (whole || bytesLeft <= 0) {
            if (meter != null) {
                meter.markWhole();
            }
            ticket.reach(Milestone.BODY);
        } else if (meter != null) {
            meter.markBrokenOff(); // Retry may try again, so this is settled only at the end of the request.
        }
    }
}
