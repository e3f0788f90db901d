package io.github.headgate.core.rate;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.Window;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** Short ways to write rules and receipts. */
public final class Rules {

    public static final List<Selector> BY_IP = List.of(Selector.IP);
    public static final List<Selector> BY_CONSUMER = List.of(Selector.CREDENTIAL);
    public static final List<Selector> FOR_ALL = List.of();
    public static final Selector BODY_USER = new Selector(Selector.Kind.BODY, "user");
    public static final Charge TOKENS = new Charge(Set.of(), null, BodyPrice.Tokens.TOTAL);

    /** Of a response that says nothing of its cost. */
    public static final Receipt OK = () -> 200;

    private record Response(int status, Long amount, BodyReceipt body) implements Receipt {

        @Override
        public OptionalLong amountIn(String header) {
            return amount == null ? OptionalLong.empty() : OptionalLong.of(amount);
        }
    }

    private Rules() {}

    public static Window perSecond(long requests) {
        return new Window(requests, Duration.ofSeconds(1));
    }

    public static Window perMinute(long requests) {
        return new Window(requests, Duration.ofMinutes(1));
    }

    public static Window perHour(long requests) {
        return new Window(requests, Duration.ofHours(1));
    }

    public static Policy byIp(String name, Window... windows) {
        return Policy.of(name, RateRule.of(BY_IP, windows));
    }

    public static Policy forAll(String name, Window... windows) {
        return Policy.of(name, RateRule.of(FOR_ALL, windows));
    }

    public static Policy charging(String name, Window window, Set<Integer> statuses, String costHeader) {
        return Policy.of(name, rule(BY_IP, window, 1, new Charge(statuses, costHeader, null)));
    }

    public static RateRule rule(List<Selector> selectors, Window window, long cost, Charge charge) {
        return new RateRule(selectors, List.of(window), cost, charge, Duration.ZERO, Store.LOCAL);
    }

    /** A budget of tokens. */
    public static RateRule tokens(List<Selector> selectors, Window window) {
        return rule(selectors, window, 1, TOKENS);
    }

    /** One request in each interval, with no burst, for which others may wait. */
    public static RateRule paced(List<Selector> selectors, Duration interval, Duration maxWait) {
        return new RateRule(selectors, List.of(new Window(1, interval)), 1, null, maxWait, Store.LOCAL);
    }

    /** Of a response with this amount in every cost header, or with none. */
    public static Receipt receipt(int status, Long amount) {
        return new Response(status, amount, BodyReceipt.NO_ANSWER);
    }

    /** Of a response that reports its tokens. */
    public static Receipt usage(long input, long output) {
        return receipt(200, null, input, output);
    }

    public static Receipt receipt(int status, Long amount, long input, long output) {
        return new Response(status, amount, BodyReceipt.of(BodyReceipt.Result.SERVED, status, input, output));
    }
}
