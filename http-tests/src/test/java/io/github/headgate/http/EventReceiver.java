package io.github.headgate.http;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.cloudevents.CloudEvent;
import io.cloudevents.jackson.JsonFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A billing system. It reads batches with the CloudEvents SDK, and keeps each event once by its source and id. */
public final class EventReceiver implements AutoCloseable {

    private static final ObjectMapper JSON = new ObjectMapper().registerModule(JsonFormat.getCloudEventJacksonModule());

    private final HttpServer server;
    private final Map<String, CloudEvent> events = new ConcurrentHashMap<>();
    private final Set<String> authorizations = ConcurrentHashMap.newKeySet();
    private volatile int status = 202;

    public EventReceiver() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/events", this::receive).getServer().start();
    }

    /** With 504 it keeps the events all the same, as a receiver does whose answer is lost. */
    private void receive(HttpExchange exchange) throws IOException {
        try (exchange) {
            boolean isBatch = "application/cloudevents-batch+json"
                    .equals(exchange.getRequestHeaders().getFirst("Content-Type"));
            int answer = isBatch ? status : 415;
            authorizations.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
            for (CloudEvent event : JSON.readValue(exchange.getRequestBody(), CloudEvent[].class)) {
                if (answer < 300 || answer == 504) {
                    events.putIfAbsent(event.getSource() + " " + event.getId(), event);
                }
            }
            exchange.sendResponseHeaders(answer, -1);
        }
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/events";
    }

    public void answer(int next) {
        status = next;
    }

    public Set<String> authorizations() {
        return authorizations;
    }

    public static Map<?, ?> dataOf(CloudEvent event) {
        try {
            return JSON.readValue(event.getData().toBytes(), Map.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The amounts of the distinct events, added up. */
    public Map<String, Long> sums(Function<CloudEvent, String> by) {
        return events.values().stream()
                .collect(Collectors.groupingBy(
                        by,
                        Collectors.summingLong(event -> ((Number) dataOf(event).get("amount")).longValue())));
    }

    public List<Object> amounts(String quota) {
        return events.values().stream()
                .map(EventReceiver::dataOf)
                .filter(data -> data.get("quota").equals(quota))
                .<Object>map(data -> data.get("amount"))
                .toList();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
