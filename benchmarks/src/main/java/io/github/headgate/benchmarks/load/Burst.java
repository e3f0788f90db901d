package io.github.headgate.benchmarks.load;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** One client that opens many connections, writes a request on each as it is given, and stays until this is closed. */
final class Burst implements AutoCloseable {

    /** The status of a request whose connection was closed with no answer. */
    static final int CLOSED = 0;

    private static final class Call {
        final ByteBuffer unsent;
        final ByteBuffer statusLine = ByteBuffer.allocate("HTTP/1.1 200".length());
        long lastWrite = System.nanoTime();

        Call(byte[] request) {
            unsent = ByteBuffer.wrap(request);
        }
    }

    private final List<SocketChannel> connections = new ArrayList<>();
    private final Selector selector;

    /** How many requests got each status. */
    final Map<Integer, Integer> statuses = new TreeMap<>();

    /** For each refusal, the milliseconds since the last byte that the gateway took. */
    final List<Double> refusalMillis = new ArrayList<>();

    /** Returns once every request is answered, or nothing has happened for the time of {@code patience}. */
    Burst(int port, int requests, IntFunction<byte[]> request, Duration patience) {
        try {
            selector = Selector.open();
            for (int i = 0; i < requests; i++) {
                SocketChannel connection =
                        SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
                connections.add(connection);
                connection
                        .configureBlocking(false)
                        .register(selector, SelectionKey.OP_READ | SelectionKey.OP_WRITE, new Call(request.apply(i)));
                selector.selectNow(this::advance);
            }
            while (unanswered() > 0) {
                if (selector.select(this::advance, patience.toMillis()) == 0) {
                    break;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int unanswered() {
        return connections.size()
                - statuses.values().stream().mapToInt(Integer::intValue).sum();
    }

    private void advance(SelectionKey key) {
        Call call = (Call) key.attachment();
        SocketChannel connection = (SocketChannel) key.channel();
        try {
            if (key.isReadable() && connection.read(call.statusLine) < 0) {
                end(key, CLOSED);
            } else if (!call.statusLine.hasRemaining()) {
                end(key, Integer.parseInt(new String(call.statusLine.array(), 9, 3, StandardCharsets.US_ASCII)));
            } else if (key.isWritable()) {
                // In pieces, since Java copies all that is offered.
                int piece = Math.min(call.unsent.remaining(), 256 << 10);
                int written = connection.write(call.unsent.slice().limit(piece));
                call.unsent.position(call.unsent.position() + written);
                call.lastWrite = System.nanoTime();
                key.interestOps(SelectionKey.OP_READ | (call.unsent.hasRemaining() ? SelectionKey.OP_WRITE : 0));
            }
        } catch (IOException reset) {
            end(key, CLOSED);
        }
    }

    private void end(SelectionKey key, int status) {
        key.cancel();
        statuses.merge(status, 1, Integer::sum);
        if (status >= 400) {
            refusalMillis.add((System.nanoTime() - ((Call) key.attachment()).lastWrite) / 1e6);
        }
    }

    @Override
    public void close() throws IOException {
        selector.close();
        for (SocketChannel connection : connections) {
            connection.close();
        }
    }
}
