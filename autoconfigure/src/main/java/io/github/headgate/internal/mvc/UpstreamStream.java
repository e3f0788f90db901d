package io.github.headgate.internal.mvc;

import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.internal.exchange.UpstreamAnswer;
import io.github.headgate.internal.metering.ResponseMeter;
import io.github.headgate.internal.upstream.ResponseBody;
import io.github.headgate.internal.upstream.UpstreamCall;
import io.github.headgate.internal.upstream.UsageChunkFilter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StreamUtils;

/** The body of an upstream's response, on its way through the MVC gateway. */
final class UpstreamStream extends InputStream {

    private final InputStream source;
    private final UpstreamCall call;
    private final @Nullable ResponseBody body;
    private final @Nullable UsageChunkFilter filter;
    private final Consumer<Runnable> quietly;
    private ByteBuf ready = Unpooled.EMPTY_BUFFER;
    private boolean begun;
    private boolean ended;

    /** From then on the end of the stream is not the upstream's doing. */
    private volatile boolean closed;

    UpstreamStream(
            InputStream source,
            UpstreamCall call,
            UpstreamAnswer answer,
            @Nullable UsageChunkFilter filter,
            Consumer<Runnable> quietly) {
        this.source = source;
        this.call = call;
        this.body = call.ticket.duties().untilBodyEnds() ? new ResponseBody(call, answer) : null;
        this.filter = filter;
        this.quietly = quietly;
    }

    static void closeQuietly(InputStream stream) {
        try {
            stream.close();
        } catch (IOException ignored) {
            // Nothing more is wanted of it.
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 1 ? one[0] & 0xFF : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (!begun) {
            begun = true;
            // Retry has chosen this try. An event stream may commit much later.
            quietly.accept(() -> call.ticket.reach(Milestone.UPSTREAM_HEADERS));
        }
        if (filter == null) {
            return readSource(bytes, offset, length);
        }
        while (!ready.isReadable() && !ended) {
            byte[] chunk = new byte[StreamUtils.BUFFER_SIZE];
            int read = readSource(chunk, 0, chunk.length);
            ready = read < 0 ? filter.rest() : filter.pass(Unpooled.wrappedBuffer(chunk, 0, read));
        }
        int passed = Math.min(length, ready.readableBytes());
        ready.readBytes(bytes, offset, passed);
        return passed == 0 && ended ? -1 : passed;
    }

    private int readSource(byte[] bytes, int offset, int length) throws IOException {
        int read;
        try {
            read = source.read(bytes, offset, length);
        } catch (IOException brokenOff) {
            end(false);
            throw brokenOff;
        }
        if (read < 0) {
            end(true);
        } else if (body != null) {
            quietly.accept(() -> body.onBytes(Unpooled.wrappedBuffer(bytes, offset, read)));
        }
        return read;
    }

    private void end(boolean whole) {
        if (body != null && !ended && !closed) {
            quietly.accept(() -> body.onEnd(whole));
        }
        ended = true;
    }

    /**
     * Also called as soon as the client is found to have left, since Gateway 4.3 would read the stream to its end. If only the
     * usage is still to come, it is waited for.
     */
    @Override
    public void close() {
        ResponseMeter meter = body == null ? null : body.meter;
        if (meter != null && !ended && !closed && meter.awaitsUsage()) {
            Future<?> deadline =
                    call.state.connection.schedule(this::closeSource, ResponseBody.LONGEST_READING_ON.toNanos());
            try {
                byte[] chunk = new byte[StreamUtils.BUFFER_SIZE];
                while (!ended && meter.awaitsUsage()) {
                    readSource(chunk, 0, chunk.length);
                }
            } catch (IOException brokenOff) {
                // The usage is estimated then.
            }
            deadline.cancel(false);
        }
        closeSource();
    }

    private void closeSource() {
        closed = true;
        closeQuietly(source);
    }
}
