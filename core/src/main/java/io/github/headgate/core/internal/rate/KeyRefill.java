package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.override.Refill;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.internal.table.NamedKey;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Refills one key of a rate limit. */
final class KeyRefill implements Refill {

    private static final Pricing PLAIN = Pricing.PLAIN.withBoostUnknown();

    private final ActiveRule rule;
    private final NamedKey key;
    private final long address;
    private final Ticker ticker;

    /** For each window, the instant on the ticker at which it would have been full. */
    private List<Long> fullAt = List.of();

    /** @param address the fingerprint whose overflow budget is refilled too, for good */
    KeyRefill(ActiveRule rule, NamedKey key, long address, Ticker ticker) {
        this.address = address;
        this.rule = rule;
        this.key = key;
        this.ticker = ticker;
    }

    @Override
    public String key() {
        return key.shown();
    }

    @Override
    public boolean reset() {
        SharedRule shared = rule.shared();
        String storedAs = key.storedAs();
        boolean held = false;
        if (shared != null && storedAs != null) {
            held = shared.refill(key.fingerprint(), storedAs).join();
        }
        long nanos = ticker.read();
        fullAt = rule.table()
                .locked(
                        key.fingerprint(),
                        (segment, now) -> IntStream.range(0, segment.windows().length)
                                .mapToObj(window -> nanos
                                        + Gcra.toNanos(
                                                segment.debt(segment.find(key.fingerprint()), window, PLAIN, now)))
                                .toList());
        for (KeyTable table : rule.tables()) {
            held |= table.forget(key.fingerprint());
        }
        return rule.table().forgetOverflowOf(address) || held;
    }

    @Override
    public void undo() {
        long nanos = ticker.read();
        List<Window> windows = rule.options().windows();
        List<Double> spent = IntStream.range(0, Math.min(windows.size(), fullAt.size()))
                .mapToObj(i -> (double) Math.max(0, fullAt.get(i) - nanos)
                        * (double) windows.get(i).requests()
                        / (double) windows.get(i).per().toNanos())
                .toList();
        SharedRule shared = rule.shared();
        if (shared != null && key.storedAs() != null) {
            shared.putBack(key.storedAs(), spent).join();
        } else {
            rule.table().putBack(key.fingerprint(), spent);
        }
    }

    /** Several routes may lead to one key. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyRefill that && rule.identity().equals(that.rule.identity()) && key.equals(that.key);
    }

    @Override
    public int hashCode() {
        return key.hashCode();
    }
}
