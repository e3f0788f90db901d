package io.github.headgate.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Stands in front of a local port, and holds each reply back as a longer network would, without limiting throughput. */
public final class DelayingProxy implements AutoCloseable {

    private static final int BUFFER_BYTES = 65_536;

    private final ServerSocket listener;
    private final int target;
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private final ExecutorService readers = Executors.newCachedThreadPool();
    private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
    private volatile long delayNanos;

    public DelayingProxy(int target, Duration delay) {
        this.target = target;
        this.delayNanos = delay.toNanos();
        try {
            listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        readers.execute(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Replies keep their order when the delay falls. */
    public void delayBy(Duration delay) {
        delayNanos = delay.toNanos();
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                connect(listener.accept());
            } catch (IOException | RejectedExecutionException closedOrRefused) {
                // The client sees its connection end.
            }
        }
    }

    private void connect(Socket client) throws IOException {
        open.add(client);
        try {
            Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
            open.add(server);
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            readers.execute(() -> copy(client, server, false));
            readers.execute(() -> copy(server, client, true));
        } catch (IOException refused) {
            end(client);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failed write ends the connection.
    private void copy(Socket from, Socket to, boolean delayed) {
        byte[] buffer = new byte[BUFFER_BYTES];
        Queue<byte[]> held = new ConcurrentLinkedQueue<>();
        try {
            for (int read; (read = from.getInputStream().read(buffer)) >= 0; ) {
                byte[] bytes = Arrays.copyOf(buffer, read);
                if (delayed) {
                    held.add(bytes);
                    writer.schedule(() -> write(to, held.remove()), delayNanos, TimeUnit.NANOSECONDS);
                } else {
                    write(to, bytes);
                }
            }
        } catch (IOException | RejectedExecutionException closed) {
            // Both sides end below.
        }
        end(from);
        end(to);
    }

    private void write(Socket to, byte[] bytes) {
        try {
            to.getOutputStream().write(bytes);
        } catch (IOException closed) {
            end(to);
        }
    }

    private void end(Socket socket) {
        open.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        readers.shutdownNow();
        writer.shutdownNow();
        open.forEach(this::end);
    }
}
