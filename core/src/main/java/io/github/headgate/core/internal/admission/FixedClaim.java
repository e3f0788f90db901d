package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.policy.Selector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A claim that asks for nothing, because the request itself says whether it fits. */
final class FixedClaim extends Claim {

    /** For the client; empty if there is nothing to add. */
    final String detail;

    FixedClaim(Limit limit, Round round, @Nullable Reason refusal, String detail) {
        super(limit, round);
        this.refusal = refusal;
        this.detail = detail;
    }

    @Override
    void test(long nanos) {}

    @Override
    boolean covers(Limit other, RequestView request) {
        return refusal != null && super.covers(other, request);
    }

    /** {@code require-consumer}. */
    static final class ConsumerLimit extends Limit {

        ConsumerLimit(AppliedPolicy policy) {
            super(policy, "consumer:" + policy.name(), List.of());
        }

        static @Nullable Reason refusalOf(RequestView request) {
            if (request.purpose() == RequestView.Purpose.ANSWERED) {
                return null;
            }
            if (request.isLookupFailed()) {
                return Reason.DIRECTORY_UNREACHABLE;
            }
            if (request.isUnknownConsumer()) {
                return Reason.UNKNOWN_CONSUMER;
            }
            return request.valueOf(Selector.CREDENTIAL) == null ? Reason.NO_CONSUMER : null;
        }

        @Override
        Claim claim(Round round) {
            return new FixedClaim(this, round, refusalOf(round.request), "");
        }

        @Override
        boolean appliesWithoutConsumer() {
            return true;
        }

        @Override
        long lockRank() {
            return 0;
        }

        @Override
        Milestone endsAt() {
            return Milestone.RESPONSE;
        }

        @Override
        Role roleBeforeBody() {
            return Role.TEST;
        }
    }
}
