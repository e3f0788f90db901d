package io.github.headgate.internal.servlet;

import io.github.headgate.internal.exchange.Handling;
import io.github.headgate.internal.filter.EarlyAnswers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Finds the moment at which an answer begins, of which the servlet API tells nobody. It has the answer of another filter
 * charged, and shows a service's body to those who follow it.
 */
final class WatchedResponse extends HttpServletResponseWrapper {

    @FunctionalInterface
    private interface Write {
        void run() throws IOException;
    }

    private final ServletExchange exchange;

    /** Null if no policy can touch an answer of another filter. */
    private final @Nullable EarlyAnswers earlyAnswers;

    private volatile boolean begun;
    private volatile boolean replaced;
    private volatile boolean writeFailed;
    private @Nullable ServletOutputStream stream;
    private @Nullable PrintWriter writer;

    WatchedResponse(HttpServletResponse response, ServletExchange exchange, @Nullable EarlyAnswers earlyAnswers) {
        super(response);
        this.exchange = exchange;
        this.earlyAnswers = earlyAnswers;
    }

    /** False if what the application writes is to be dropped: a refusal has taken its place, or the request will come again. */
    private boolean begin() {
        if (exchange.thread.away) {
            return false;
        }
        if (!begun) {
            begun = true;
            if (earlyAnswers != null && !exchange.state.isClaimed()) {
                exchange.see(exchange.servletRequest(), (HttpServletResponse) getResponse());
                AtomicBoolean passed = new AtomicBoolean();
                earlyAnswers
                        .chargeThen(exchange, Flux.empty(), () -> Mono.fromRunnable(() -> passed.set(true)))
                        .block();
                replaced = !passed.get();
            }
            exchange.getResponse().runCommitActions();
            exchange.showVerdict();
            if (replaced) {
                closeQuietly(); // Or the application could still change the status.
            }
        }
        return !replaced;
    }

    private void closeQuietly() {
        try {
            super.flushBuffer();
        } catch (IOException clientLeft) {
            writeFailed = true;
        }
    }

    /** The application has done, and the container is about to complete the response. False if a refusal has taken its place. */
    boolean finish(boolean failed) {
        if (failed && !begun) {
            setStatus(SC_INTERNAL_SERVER_ERROR); // As the container will.
        }
        boolean own = begin();
        Handling handling = exchange.state.handling();
        if (handling != null && !writeFailed) {
            handling.onBodyEnd(!failed);
        }
        return own || exchange.thread.away;
    }

    private void pass(Write write) throws IOException {
        try {
            if (begin()) {
                write.run();
            }
        } catch (IOException clientLeft) {
            writeFailed = true;
            exchange.writeFailed();
            throw clientLeft;
        }
    }

    private void show(Supplier<ByteBuf> bytes) {
        Handling handling = exchange.state.handling();
        if (handling != null && handling.wantsBody()) {
            handling.onBytes(bytes.get());
        }
    }

    @Override
    public void flushBuffer() throws IOException {
        pass(super::flushBuffer);
    }

    @Override
    public void sendError(int status) throws IOException {
        setStatus(status);
        pass(() -> super.sendError(status));
    }

    @Override
    public void sendError(int status, String message) throws IOException {
        setStatus(status);
        pass(() -> super.sendError(status, message));
    }

    @Override
    public void sendRedirect(String location) throws IOException {
        setStatus(SC_FOUND);
        pass(() -> super.sendRedirect(location));
    }

    @Override
    public ServletOutputStream getOutputStream() {
        stream = stream == null ? new Bytes() : stream;
        return stream;
    }

    @Override
    public PrintWriter getWriter() {
        writer = writer == null ? new PrintWriter(new Text()) : writer;
        return writer;
    }

    /** It asks for the container's stream only when it writes, so that a refusal can still take either. */
    private final class Bytes extends ServletOutputStream {

        @Override
        public void write(int one) throws IOException {
            write(new byte[] {(byte) one});
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            pass(() -> {
                show(() -> Unpooled.wrappedBuffer(bytes, offset, length));
                getResponse().getOutputStream().write(bytes, offset, length);
            });
        }

        @Override
        public void flush() throws IOException {
            pass(() -> getResponse().getOutputStream().flush());
        }

        @Override
        public void close() throws IOException {
            pass(() -> {
                finish(false);
                getResponse().getOutputStream().close();
            });
        }

        @Override
        public boolean isReady() {
            return containers().isReady();
        }

        @Override
        public void setWriteListener(WriteListener listener) {
            containers().setWriteListener(listener);
        }

        private ServletOutputStream containers() {
            try {
                return getResponse().getOutputStream();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private final class Text extends Writer {

        @Override
        public void write(char[] text, int offset, int length) throws IOException {
            pass(() -> {
                show(() -> Unpooled.copiedBuffer(text, offset, length, StandardCharsets.UTF_8));
                getResponse().getWriter().write(text, offset, length);
            });
        }

        /** The container's writer keeps a failure to itself until it is asked, which also flushes. */
        @Override
        public void flush() throws IOException {
            pass(() -> {
                if (getResponse().getWriter().checkError()) {
                    throw new IOException("The client has left");
                }
            });
        }

        @Override
        public void close() throws IOException {
            pass(() -> {
                finish(false);
                getResponse().getWriter().close();
            });
        }
    }
}
