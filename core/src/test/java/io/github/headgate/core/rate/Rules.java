package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Window;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** Short ways to write rules and receipts. */
public final class Rules {

    public static final List<Selector> BY_IP = List.of(Selector.IP);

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

    public static Policy charging(String name, Window window, Set<Integer> statuses, String costHeader) {
        return Policy.of(name, new RateRule(BY_IP, List.of(window), 1, new Charge(statuses, costHeader), Store.LOCAL));
    }

    public static Receipt receipt(int status, Long amount) {
        return new Receipt() {
            @Override
            public int status() {
                return status;
            }

            @Override
            public OptionalLong amountIn(String header) {
                return amount == null ? OptionalLong.empty() : OptionalLong.of(amount);
            }
        };
    }
}
