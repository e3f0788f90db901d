package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.quota.QuotaLine;
import io.github.headgate.core.internal.rate.RateCheck;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.rate.Receipt;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Enforces {@code require-consumer} and quotas, in two steps around the {@link Reservation}. What can be refused with no
 * spend is refused before it. Quotas are spent after it, last of all, so that no other limit's refusal costs any.
 */
final class PlanStage {

    private PlanStage() {}

    /** The first step. Tells whether it has refused the request. */
    static boolean refuses(Ticket ticket) {
        return switch (ticket.request().purpose()) {
            case SERVE ->
                refusesForConsumer(ticket)
                        || (ticket.lackingConsumer.isEmpty() && refusesForQuota(ticket, !ticket.needsStages()));
            case READ_USAGE -> refusesForConsumer(ticket);
            case ANSWERED -> false;
        };
    }

    private static boolean refusesForConsumer(Ticket ticket) {
        boolean failed = ticket.request().isLookupFailed();
        if (!failed && ticket.request().valueOf(Selector.CREDENTIAL) != null) {
            return false;
        }
        ticket.policies().forEach(applied -> applied.lacksConsumer = applied.policy.requiresConsumer);
        List<String> refusing = livePolicies(ticket, applied -> applied.lacksConsumer);
        if (!refusing.isEmpty() && failed) {
            ticket.refuse(Ticket.State.DIRECTORY_UNREACHABLE, null, refusing, 0);
        } else if (!refusing.isEmpty()) {
            // It still pays the limits of its address, or keys could be guessed at any speed, but none that others
            // share.
            ticket.lackingConsumer = refusing;
            ticket.policies().forEach(applied -> applied.addressRulesOnly = true);
        }
        return ticket.isRefused();
    }

    /** Decides a request that has no consumer, once the limits of its address have passed it. */
    static void refuseForNoConsumer(Ticket ticket, RateCheck passed) {
        ticket.pipeline.rates().charge(ticket.policies(), ticket.request(), new Unauthorized());
        ticket.refuse(Ticket.State.NO_CONSUMER, passed, ticket.lackingConsumer, 0);
    }

    private record Unauthorized() implements Receipt {

        @Override
        public int status() {
            return ResponseRules.UNAUTHORIZED;
        }

        @Override
        public OptionalLong amountIn(String header) {
            return OptionalLong.empty();
        }
    }

    /** Until the body has been read, it leaves out the quotas that select by it. */
    static boolean refusesForQuota(Ticket ticket, boolean bodyIsKnown) {
        List<QuotaLine.Member> owed = new ArrayList<>(1);
        for (AppliedPolicy applied : ticket.policies()) {
            for (ActiveQuota quota : applied.policy.quotas) {
                if (!isPaid(quota, ticket)
                        && (bodyIsKnown
                                || !ExtendedSelectors.readBody(quota.options().selectors()))) {
                    owed.add(new QuotaLine.Member(applied.policy.name, quota, applied.dryRun));
                }
            }
        }
        if (owed.isEmpty()) {
            return false;
        }
        QuotaCheck quotas = new QuotaCheck(owed, ticket.request());
        ticket.quotas = quotas;
        return refusesAsFarAsKnown(ticket, quotas);
    }

    static boolean refusesAsFarAsKnown(Ticket ticket, QuotaCheck quotas) {
        quotas.peek();
        if (quotas.refuses()) {
            refuse(ticket, quotas);
        }
        return quotas.refuses();
    }

    /** A request that is forwarded or tried again pays each name once. */
    private static boolean isPaid(ActiveQuota quota, Ticket ticket) {
        for (Ticket earlier = ticket.predecessor(); earlier != null; earlier = earlier.predecessor()) {
            boolean settledAtNothing = earlier.isClosed() && quota.price() != null;
            if (earlier.quotas != null && earlier.quotas.covers(quota) && !settledAtNothing) {
                return true;
            }
        }
        return false;
    }

    /** The second step, which decides the ticket. Null if that is done at once. */
    static @Nullable CompletableFuture<?> spend(
            Ticket ticket, QuotaCheck quotas, RateCheck passed, Runnable releasePermits) {
        Runnable conclude = () -> {
            if (quotas.refuses()) {
                releasePermits.run();
                ticket.pipeline.rates().refund(passed, ticket.request());
                refuse(ticket, quotas);
            } else {
                ticket.admit(passed);
            }
        };
        CompletableFuture<?> answer = quotas.spend();
        if (answer == null) {
            conclude.run();
            return null;
        }
        return answer.thenRun(conclude).whenComplete((done, fault) -> {
            if (fault != null) {
                releasePermits.run();
            }
        });
    }

    private static void refuse(Ticket ticket, QuotaCheck quotas) {
        quotas.noteRefusal();
        List<String> refusing = livePolicies(ticket, applied -> quotas.isOverLimitOf(applied.policy.name));
        if (quotas.isDenied()) {
            ticket.refuse(Ticket.State.STORE_UNREACHABLE, null, refusing, 0);
        } else {
            ticket.refuse(
                    Ticket.State.OVER_QUOTA,
                    null,
                    refusing,
                    Objects.requireNonNull(quotas.tightest()).limit());
        }
    }

    private static List<String> livePolicies(Ticket ticket, Predicate<AppliedPolicy> test) {
        return ticket.policies().stream()
                .filter(applied -> !applied.dryRun && test.test(applied))
                .map(applied -> applied.policy.name)
                .toList();
    }
}
