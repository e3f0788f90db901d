package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One shared rule's part in one request: paid from a lease, or claimed from the store and refunded if need be. */
final class RemoteLine {

    private final Worksheet.Line line;
    private final Rule rule;
    private final RemoteRule remote;
    private final Caller caller;
    private final double amount;
    private final Leases.Advice advice;
    private @Nullable String storedAs;
    private RemoteStore.@Nullable Answer answer;

    /** A line that does not {@code spend} is only tested. */
    RemoteLine(Worksheet.Line line, Rule rule, Caller caller, boolean spend, long nanos) {
        this.line = line;
        this.rule = rule;
        this.remote = Objects.requireNonNull(rule.remote());
        this.caller = caller;
        this.amount = spend ? line.amount / line.factor : 0;
        this.advice =
                amount > 0 && !line.dryRun ? remote.leases.advise(line.key, line.factor, nanos) : Leases.Ask.ALONE;
        if (advice instanceof Leases.Covered covered) {
            line.told = covered.spent();
        }
    }

    /** Null if a lease covers the request. */
    RemoteStore.@Nullable Claim claim() {
        return advice instanceof Leases.Ask ask
                ? new RemoteStore.Claim(storedAs(), rule.options(), amount, amount * ask.size(), line.dryRun)
                : null;
    }

    /** The store's verdict stands, even where its rounding and the engine's would differ. */
    void hear(RemoteStore.Answer heard) {
        answer = heard;
        List<Double> told = new ArrayList<>(heard.spent());
        for (int i = 0; heard.passes() && i < told.size(); i++) {
            told.set(i, Math.min(told.get(i), (double)
                    (rule.options().windows().get(i).burst() - rule.options().cost())));
        }
        line.told = told;
    }

    /** Keeps what was spent only if the request is to pay this rule. With no {@code evaluation}, the store was silent. */
    void settle(@Nullable Evaluation evaluation, RemoteStore store, long sentAt) {
        boolean pays = evaluation instanceof Evaluation.Admitted
                && !evaluation.wouldReject().contains(rule.policy());
        if (advice instanceof Leases.Covered covered && !pays) {
            refund(remote.leases.putBack(covered.lease()));
        }
        Leases.Lease lease = null;
        if (answer != null) {
            rule.table().learn(line.key, answer.spent(), pays ? answer.taken() : 0, sentAt);
            if (!pays) {
                refund(answer.taken());
            } else if (advice instanceof Leases.Ask ask && answer.taken() > 2 * amount) {
                lease = lease(answer.spent(), ask.size(), store, sentAt);
            }
        }
        if (advice instanceof Leases.Ask ask && ask.size() > 0) {
            remote.leases.answered(line.key, lease);
        }
    }

    private Leases.Lease lease(List<Double> spent, int size, RemoteStore store, long sentAt) {
        Leases.Lease lease = Leases.grant(spent, line.factor, sentAt, size);
        store.afterLease(() -> refund(remote.leases.end(lease)));
        return lease;
    }

    private void refund(double unused) {
        if (unused > 0) {
            remote.adjust(line.key, storedAs(), -unused);
        }
    }

    private String storedAs() {
        if (storedAs == null) {
            storedAs = remote.keyOf(caller);
        }
        return storedAs;
    }
}
