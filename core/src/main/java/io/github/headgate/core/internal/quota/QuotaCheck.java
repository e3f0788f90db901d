package io.github.headgate.core.internal.quota;

import io.github.headgate.core.internal.usage.QuotaClaim;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageStore;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.rate.Receipt;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One request's check against its quotas, and what it found. One thread at a time decides it. */
public final class QuotaCheck {
    /** Nobody knows when the shared store is back, but it may be long before the period ends. */
    private static final long OUTAGE_RETRY_SECONDS = 5;

    private final List<QuotaLine> lines = new ArrayList<>(1);

    /** @param members most specific first */
    public QuotaCheck(List<QuotaLine.Member> members, Caller caller) {
        Map<QuotaId, List<QuotaLine.Member>> byName = new LinkedHashMap<>(4);
        for (QuotaLine.Member member : members) {
            byName.computeIfAbsent(member.quota().id, id -> new ArrayList<>(1)).add(member);
        }
        for (List<QuotaLine.Member> sameName : byName.values()) {
            lines.add(new QuotaLine(sameName, caller));
        }
    }

    public List<QuotaLine> lines() {
        return lines;
    }

    public boolean covers(ActiveQuota quota) {
        return lines.stream().anyMatch(line -> line.claim.quota().equals(quota.id));
    }

    /** Tests what this instance knows, and spends nothing. */
    public void peek() {
        for (QuotaLine line : lines) {
            line.onAnswer(line.quota().store.peek(line.claim));
        }
    }

    /** Finds how every line stands, and spends nothing. */
    public CompletableFuture<?> read() {
        return CompletableFuture.allOf(
                ask(linesIn(Store.REDIS), UsageStore::read), ask(linesIn(Store.LOCAL), UsageStore::read));
    }

    /** Spends in every quota or in none. Null if that is done at once. */
    public @Nullable CompletableFuture<?> spend() {
        List<QuotaLine> shared = linesIn(Store.REDIS);
        if (shared.isEmpty()) {
            spendIn(lines).join();
            return null;
        }
        // The shared store goes first, because a local spend that waited for it could reach the file before its refund.
        return spendIn(shared).thenRun(() -> {
            if (!refuses()) {
                spendIn(linesIn(Store.LOCAL)).join();
            }
        });
    }

    private CompletableFuture<?> spendIn(List<QuotaLine> ofOneStore) {
        return ask(ofOneStore, UsageStore::spend).thenAccept(spent -> {
            if (spent) {
                ofOneStore.forEach(line -> noteSpent(line, line.claim.amount()));
            }
            if (refuses()) {
                refund();
            }
        });
    }

    /** Tells whether the store found room for all. */
    private static CompletableFuture<Boolean> ask(
            List<QuotaLine> ofOneStore,
            BiFunction<UsageStore, List<QuotaClaim>, CompletableFuture<List<Usage>>> question) {
        if (ofOneStore.isEmpty()) {
            return CompletableFuture.completedFuture(true);
        }
        List<QuotaClaim> claims = new ArrayList<>(ofOneStore.size());
        ofOneStore.forEach(line -> claims.add(line.claim));
        return question.apply(ofOneStore.get(0).quota().store, claims).thenApply(answers -> {
            for (int i = 0; i < answers.size(); i++) {
                ofOneStore.get(i).onAnswer(answers.get(i));
            }
            return Usage.allFit(answers);
        });
    }

    private List<QuotaLine> linesIn(Store store) {
        List<QuotaLine> found = new ArrayList<>(0);
        for (QuotaLine line : lines) {
            if (line.options().store() == store) {
                found.add(line);
            }
        }
        return found;
    }

    /** Spends in the quotas whose {@code charge} covers the response. */
    public synchronized void charge(Receipt receipt) {
        for (QuotaLine line : lines) {
            Charge charge = line.options().charge();
            if (charge != null && line.quota().price == null && charge.covers(receipt.status())) {
                charge(line, Charges.amountOf(charge, line.cost(), receipt));
            }
        }
    }

    public synchronized void charge(QuotaLine line, long cost) {
        long amount = Math.min(Usage.MOST, cost);
        line.quota().store.add(line.claim, line.period(), amount);
        noteSpent(line, amount);
    }

    /** Gives back what the request has spent. It is safe to repeat. */
    public synchronized void refund() {
        for (QuotaLine line : lines) {
            if (line.spent > 0) {
                line.quota().store.add(line.claim, line.period(), -line.spent);
                line.spent = 0;
            }
        }
    }

    private static void noteSpent(QuotaLine line, long amount) {
        line.spent = amount;
        line.quota().statistics.spent.add(amount);
        line.quota().statistics.note(line.claim, line.period(), line.used());
    }

    /** Counts the refusal for each quota that makes it. */
    public void noteRefusal() {
        lines.stream().filter(QuotaLine::refuses).forEach(line -> {
            line.quota().statistics.refused.increment();
            line.quota().statistics.note(line.claim, line.period(), line.used());
        });
    }

    public boolean refuses() {
        for (QuotaLine line : lines) {
            if (line.refuses()) {
                return true;
            }
        }
        return false;
    }

    /** Whether it refuses only because the shared store is unreachable and {@code on-failure} is {@code deny}. */
    public boolean isDenied() {
        return lines.stream()
                .filter(QuotaLine::refuses)
                .allMatch(line -> line.answer().result() == Usage.Result.DENIED);
    }

    /** Whether the request does not fit under one of this policy's limits, be it live or a dry run. */
    public boolean isOverLimitOf(String policy) {
        return refusingSelectors(policy) != null;
    }

    /** The selectors of the policy's first quota that the request is over; null if there is none. */
    public @Nullable List<Selector> refusingSelectors(String policy) {
        return lines.stream()
                .filter(line -> line.isOverLimitOf(policy))
                .map(line -> line.options().selectors())
                .findFirst()
                .orElse(null);
    }

    /** The live line that the headers describe: the one that refuses longest, or else the one with the least left. */
    public @Nullable QuotaLine tightest() {
        QuotaLine tightest = null;
        for (QuotaLine line : lines) {
            if (line.isLive()
                    && line.usage != null
                    && line.usage.result() != Usage.Result.DENIED
                    && (tightest == null || isTighter(line, tightest))) {
                tightest = line;
            }
        }
        return tightest;
    }

    private static boolean isTighter(QuotaLine one, QuotaLine other) {
        return (one.refuses() || other.refuses()) ? waitOf(one) > waitOf(other) : one.remaining() < other.remaining();
    }

    /** Of a refusal, in seconds. */
    public long waitSeconds() {
        return lines.stream().mapToLong(QuotaCheck::waitOf).max().orElse(0);
    }

    private static long waitOf(QuotaLine line) {
        if (!line.refuses()) {
            return 0;
        }
        long untilEnd = Math.max(1, line.period().end() - line.claim.time());
        return switch (line.answer().result()) {
            case OVER_LIMIT -> untilEnd;
            case RESERVED -> 1; // Reservations are settled all the time.
            default -> Math.min(untilEnd, OUTAGE_RETRY_SECONDS);
        };
    }
}
