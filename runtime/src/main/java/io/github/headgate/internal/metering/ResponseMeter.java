package io.github.headgate.internal.metering;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.internal.body.ContentDecoder;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.DecoderException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the usage in one response as its bytes pass. Safe for any thread, because a client may leave while they do. */
public final class ResponseMeter {

    private final int status;
    private final String coding;
    private final ReportedUsage usage;
    private final EventSplitter events;

    /** Made at the first bytes, because a response that Retry discards is never read or finished. */
    private @Nullable ContentDecoder decoder;

    private boolean unreadable;
    private boolean brokenOff;
    private boolean whole;
    private @Nullable BodyReceipt receipt;

    public ResponseMeter(int status, String coding, Set<String> costFields) {
        this.status = status;
        this.coding = coding;
        this.usage = new ReportedUsage(costFields);
        this.events = new EventSplitter(usage);
        this.unreadable = !ContentDecoder.reads(coding);
    }

    public synchronized void feed(ByteBuf bytes) {
        if (unreadable || receipt != null) {
            return;
        }
        try {
            decoder = decoder == null ? new ContentDecoder(coding, events::feed) : decoder;
            decoder.feed(bytes);
        } catch (DecoderException notOfItsCoding) {
            unreadable = true;
        }
    }

    /** What has passed until now. The reading goes on. */
    public synchronized BodyReceipt soFar() {
        return usage.receipt(
                status >= 300 || usage.reportsError() ? BodyReceipt.Result.FAILED : BodyReceipt.Result.SERVED,
                status,
                whole);
    }

    public synchronized void markWhole() {
        whole = true;
    }

    public synchronized void markBrokenOff() {
        brokenOff = true;
    }

    /** Whether it is worth reading on for a moment, if the client leaves now. */
    public synchronized boolean awaitsUsage() {
        return receipt == null && !brokenOff && usage.awaitsUsage();
    }

    /** Ends the reading. It is safe to repeat. */
    public synchronized BodyReceipt finish() {
        if (receipt == null) {
            receipt = conclude();
        }
        return receipt;
    }

    private BodyReceipt conclude() {
        if (decoder != null) {
            decoder.close();
        }

        usage.endEvent();
        if (status >= 300 || brokenOff || usage.reportsError()) {
            return usage.receipt(BodyReceipt.Result.FAILED, status, whole);
        }
        BodyReceipt read = usage.receipt(BodyReceipt.Result.SERVED, status, whole);
        // A client may leave before the first event, which is no sign that there would have been none.
        return (unreadable || events.sawMalformedJson() || (whole && !usage.isLegible())) && !read.reportsAllTokens()
                ? usage.receipt(BodyReceipt.Result.UNREADABLE, status, whole)
                : read;
    }
}
