package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.table.Pricing;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one request spends in one shared rule: paid from a lease, or asked of the store, and refunded if need be. */
public final class SharedSpend implements Operation.OnBudget {

    /**
     * What the request asks.
     *
     * @param need the room that it must find in each bucket, in requests of cost one. A full bucket always has it
     * @param waitNanos it also passes if the room will be there within this time
     * @param cost zero only tests
     */
    public record Request(int group, double need, long waitNanos, long cost, double factor, Pricing pricing) {}

    private final SharedRule rule;
    private final long key;
    private final Supplier<String> storedAs;
    private final Request request;
    private final double need;
    private final double amount;
    private final long askedAt;
    private final Leases.Advice advice;
    private final @Nullable Terms terms;
    private volatile @Nullable Answer answer;

    /** {@link #finish} must follow. */
    public SharedSpend(SharedRule rule, long key, Supplier<String> storedAs, Request request) {
        this.rule = rule;
        this.key = key;
        this.storedAs = storedAs;
        this.request = request;
        this.amount = request.cost() / request.factor();
        this.askedAt = rule.ticker.read();
        double wanted = request.need();
        for (Window window : rule.options.windows()) {
            wanted = Math.min(wanted, (double) window.burst());
        }
        this.need = wanted;
        // A lease pays for requests of one price.
        this.advice = amount > 0 && request.group() == LIVE && rule.options.charge() == null
                ? rule.leases.advise(key, request.factor(), askedAt)
                : Leases.Ask.ALONE;
        this.terms = advice instanceof Leases.Ask ask
                ? new Terms(
                        storedAs.get(),
                        rule.options,
                        request.group(),
                        need,
                        request.waitNanos(),
                        List.of(amount),
                        amount * ask.size(),
                        request.pricing(),
                        rule.known(key, request.pricing()))
                : null;
    }

    /** Then the store need not be asked. */
    public boolean isLeased() {
        return terms == null;
    }

    @Override
    public Terms terms() {
        return Objects.requireNonNull(terms);
    }

    @Override
    public void onAnswer(Answer given) {
        answer = given;
    }

    @Override
    public void onFailure(boolean mayHaveApplied) {}

    /** Whether the store found no room. */
    public boolean isRefused() {
        Answer known = answer;
        return known != null && !known.passes();
    }

    public boolean isPaid() {
        Answer known = answer;
        return isLeased() || (known != null && known.taken() > 0);
    }

    /** What the key had spent in each window before this request; null if the store did not answer. */
    public @Nullable List<Double> spentBefore() {
        if (advice instanceof Leases.Covered covered) {
            return covered.spent();
        }
        Answer known = answer;
        if (known == null) {
            return null;
        }
        List<Double> spent = new ArrayList<>(known.spent());
        // A request that the store passed must pass here too, even where the two round differently.
        for (int i = 0; known.passes() && i < spent.size(); i++) {
            Window window = rule.options.windows().get(i);
            double refilledWhileWaiting = (double) request.waitNanos()
                    * (double) window.requests()
                    / (double) window.per().toNanos();
            spent.set(i, Math.min(spent.get(i), (double) window.burst() - need + refilledWhileWaiting));
        }
        return spent;
    }

    /** Keeps what was spent if the request {@code pays} this rule, and refunds it otherwise. Call it once. */
    public void finish(boolean pays) {
        if (advice instanceof Leases.Covered covered && !pays) {
            refund(rule.leases.putBack(covered.lease()));
        }
        Leases.Lease lease = null;
        Answer known = answer;
        if (known != null) {
            rule.mirror.learn(key, known.spent(), pays ? known.taken() : 0, request.pricing(), askedAt);
            if (!pays) {
                refund(known.taken());
            } else if (advice instanceof Leases.Ask ask && known.taken() > 2 * amount) {
                lease = startLease(known.spent(), ask.size());
            }
        }
        if (advice instanceof Leases.Ask ask && ask.size() > 0) {
            rule.leases.answered(key, lease);
        }
    }

    private Leases.Lease startLease(List<Double> spent, int size) {
        Leases.Lease lease = Leases.grant(spent, request.factor(), askedAt, size);
        rule.store.schedule(
                () -> {
                    refund(rule.leases.end(lease));
                    rule.store.flush();
                },
                rule.store.leaseLife());
        return lease;
    }

    private void refund(double unused) {
        if (unused > 0) {
            rule.adjust(key, storedAs.get(), -unused, request.pricing().withBoostUnknown());
        }
    }
}
