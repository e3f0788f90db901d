package io.github.headgate.http;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A client on a bare socket, for what a well-behaved one cannot do: pick its address, stall, or leave. */
public final class Raw implements AutoCloseable {

    private final Socket socket;
    private final BufferedReader reader;

    /** @param from one of the loopback addresses */
    public Raw(int port, String from, String requestLine, String... headers) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port, InetAddress.getAllByName(from)[0], 0);
        socket.setSoTimeout(20_000);
        reader = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
        String host = Stream.of(headers).anyMatch(line -> line.startsWith("Host:")) ? "" : "Host: gateway\r\n";
        write(requestLine + " HTTP/1.1\r\n" + host
                + Stream.of(headers).map(line -> line + "\r\n").collect(Collectors.joining()) + "\r\n");
    }

    public static int get(int port, String from, String path, String... headers) throws IOException {
        try (Raw client = new Raw(port, from, "GET " + path, headers)) {
            return client.status();
        }
    }

    public void write(String text) throws IOException {
        write(text.getBytes(StandardCharsets.UTF_8));
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    /** Whether any of a response has come since the last was read. */
    public boolean hasAnswer() throws IOException {
        return socket.getInputStream().available() > 0;
    }

    /** Reads until so many lines have held the text. */
    public void awaitLines(String text, int lines) throws IOException {
        for (int seen = 0; seen < lines; ) {
            seen += reader.readLine().contains(text) ? 1 : 0;
        }
    }

    /** The status of the next response. */
    public int status() throws IOException {
        String line = reader.readLine();
        while (!line.contains("HTTP/1.1 ")) {
            line = reader.readLine();
        }
        return Integer.parseInt(line.replaceFirst(".*HTTP/1.1 (\\d+).*", "$1"));
    }

    /** Closes, and returns only once the gateway has noticed. */
    public void hangUp() throws IOException {
        try (socket) {
            socket.shutdownOutput();
            awaitClose();
        }
    }

    /** Reads until the gateway closes. */
    public void awaitClose() throws IOException {
        reader.transferTo(Writer.nullWriter());
    }

    /** Closes with a TCP reset. */
    public void reset() throws IOException {
        socket.setSoLinger(true, 0);
        socket.close();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
