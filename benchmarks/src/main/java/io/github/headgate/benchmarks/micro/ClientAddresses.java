package io.github.headgate.benchmarks.micro;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Requests from a number of clients, each of which comes equally often, in a shuffled order. */
final class ClientAddresses {

    private static final int SHORTEST = 1024;

    private final int clients;
    private final String[] addresses;

    /** Each request has a copy of its address, as it would from a socket, and they lie in memory in order of use. */
    ClientAddresses(int clients) {
        List<Integer> order = new ArrayList<>();
        for (int i = 0; i < Math.max(clients, SHORTEST); i++) {
            order.add(i % clients);
        }
        Collections.shuffle(order, new Random(1));
        this.clients = clients;
        this.addresses = order.stream().map(ClientAddresses::address).toArray(String[]::new);
    }

    /** A different IPv4 address for every number. */
    static String address(int client) {
        int bits = client * 0x9E37_79B1 + 0xCB00_7109;
        return (bits >>> 24) + "." + (bits >>> 16 & 255) + "." + (bits >>> 8 & 255) + "." + (bits & 255);
    }

    /** Sends one request from every client. */
    void introduceTo(KeyedLimiter limiter) {
        for (int client = 0; client < clients; client++) {
            limiter.check(address(client));
        }
    }

    /** Fails a run that has measured something other than it claims. */
    void verify(KeyedLimiter limiter, boolean admitting) {
        if (limiter.keysHeld() != clients) {
            throw new IllegalStateException(limiter.keysHeld() + " keys are held, not " + clients);
        }
        if (Stream.of(addresses).limit(SHORTEST).anyMatch(address -> limiter.admits(address) != admitting)) {
            throw new IllegalStateException(admitting ? "A budget ran out" : "A request was admitted");
        }
    }

    String next(RequestCursor cursor) {
        return addresses[cursor.advance(addresses.length)];
    }
}
