package io.github.headgate.core.internal.remote;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.RemoteStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What one request spends in one shared rule: paid from a lease, or claimed from the store and refunded if need be. */
public final class RemoteSpend {

    private final RemoteRule rule;
    private final long key;
    private final Caller caller;
    private final double amount;
    private final double factor;
    private final StoreExtensions.Room room;
    private final boolean dryRun;
    private final long sentAt;
    private final Leases.Advice advice;
    private @Nullable String storedAs;
    private RemoteStore.@Nullable Answer answer;

    /** With a {@code cost} of zero, the rule is only tested. */
    public RemoteSpend(
            RemoteRule rule,
            long key,
            Caller caller,
            long cost,
            double factor,
            StoreExtensions.Room room,
            boolean dryRun,
            long nanos) {
        this.rule = rule;
        this.key = key;
        this.caller = caller;
        this.amount = cost / factor;
        this.factor = factor;
        double wanted = room.requests();
        for (int i = 0;
                wanted > (double) rule.options.cost()
                        && i < rule.options.windows().size();
                i++) {
            wanted = Math.min(wanted, (double) rule.options.windows().get(i).burst());
        }
        this.room =
                wanted == room.requests() ? room : new StoreExtensions.Room(wanted, room.waitNanos(), room.pricing());
        this.dryRun = dryRun;
        this.sentAt = nanos;
        // A lease pays for requests of one price.
        this.advice = amount > 0 && !dryRun && rule.options.charge() == null
                ? rule.leases.advise(key, factor, nanos)
                : Leases.Ask.ALONE;
    }

    /** What to ask of the store; null if a lease covers the request. */
    public RemoteStore.@Nullable Claim claim() {
        return advice instanceof Leases.Ask ask
                ? new RemoteStore.Claim(storedAs(), rule.options, amount, amount * ask.size(), dryRun)
                : null;
    }

    /** The room that the request needs in each bucket. A full one always has it. */
    public StoreExtensions.Room room() {
        return room;
    }

    public void onAnswer(RemoteStore.Answer fromStore) {
        answer = fromStore;
    }

    /** What the key had spent in each window before this request, by the lease or by the store's answer. */
    public List<Double> spentBefore() {
        if (advice instanceof Leases.Covered covered) {
            return covered.spent();
        }
        RemoteStore.Answer known = Objects.requireNonNull(answer);
        List<Double> spent = new ArrayList<>(known.spent());
        // A request that the store passed must pass here too, even where the two round differently.
        for (int i = 0; known.passes() && i < spent.size(); i++) {
            Window window = rule.options.windows().get(i);
            double refilledWhileWaiting = (double) room.waitNanos()
                    * (double) window.requests()
                    / (double) window.per().toNanos();
            double most = (double) window.burst() - room.requests() + refilledWhileWaiting;
            spent.set(i, Math.min(spent.get(i), most));
        }
        return spent;
    }

    /** Keeps what was spent if the request {@code pays} this rule, and refunds it otherwise. Call it once. */
    public void finish(boolean pays) {
        if (advice instanceof Leases.Covered covered && !pays) {
            refund(rule.leases.putBack(covered.lease()));
        }
        Leases.Lease lease = null;
        if (answer != null) {
            rule.learn(key, answer, pays ? answer.taken() : 0, room.pricing(), sentAt);
            if (!pays) {
                refund(answer.taken());
            } else if (advice instanceof Leases.Ask ask && answer.taken() > 2 * amount) {
                lease = startLease(answer.spent(), ask.size());
            }
        }
        if (advice instanceof Leases.Ask ask && ask.size() > 0) {
            rule.leases.answered(key, lease);
        }
    }

    private Leases.Lease startLease(List<Double> spent, int size) {
        Leases.Lease lease = Leases.grant(spent, factor, sentAt, size);
        rule.store.afterLease(() -> refund(rule.leases.end(lease)));
        return lease;
    }

    private void refund(double unused) {
        if (unused > 0) {
            rule.adjust(key, storedAs(), -unused, room.pricing().withBoostUnknown());
        }
    }

    private String storedAs() {
        if (storedAs == null) {
            storedAs = rule.keyOf(caller);
        }
        return storedAs;
    }
}
