package io.github.headgate.sample;

import io.github.headgate.core.internal.policy.Sha256;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** The demo's customers, as a billing system would keep them. The key of each is its name and "-key". */
final class DemoAccounts {

    private static final int MOST = 1000;

    private final Map<String, String> answersByDigest = new ConcurrentHashMap<>();

    DemoAccounts() {
        enrol("hobbyist", "free");
        enrol("startup", "paid");
    }

    /** Signs a customer up, changes its plan, or with the plan "none" revokes its key. False if that is not possible. */
    boolean enrol(String name, String plan) {
        if (!name.matches("[a-z0-9]{1,30}") || !plan.matches("free|paid|none") || answersByDigest.size() >= MOST) {
            return false;
        }
        answersByDigest.compute(
                Sha256.hex(name + "-key"),
                (digest, old) -> plan.equals("none")
                        ? null
                        : "{\"name\": \"" + name + "\", \"policies\": [\"" + plan + "-plan\"]}");
        return true;
    }

    Publisher<Void> lookUp(HttpServerRequest request, HttpServerResponse response) {
        List<String> digest =
                new QueryStringDecoder(request.uri()).parameters().getOrDefault("key-sha256", List.of(""));
        String answer = answersByDigest.get(digest.get(0));
        return answer == null
                ? response.sendNotFound()
                : response.header("Content-Type", "application/json").sendString(Mono.just(answer));
    }
}
