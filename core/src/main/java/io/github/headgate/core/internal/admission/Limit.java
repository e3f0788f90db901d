package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that a request must fit: a rate limit, a quota, a place in flight, a permit or {@code require-consumer}.
 * It belongs to a {@link Plan}, and makes a {@link Claim} for each request. Immutable.
 */
abstract class Limit {

    /** Rate limits have the ranks of their tables, which are all lower. */
    static final long HOLDS_RANK = Long.MAX_VALUE - 2;

    /** Permits come last, since testing one takes it. */
    static final long PERMIT_RANK = Long.MAX_VALUE - 1;

    /** What a round does with a limit. */
    enum Role {
        SKIP,
        /** It is tested, and named if another limit refuses, but cannot refuse by itself. */
        ADVISE,
        TEST,
        TAKE
    }

    final AppliedPolicy policy;

    /** The same in every plan and after a reload, so that a request that is forwarded pays no limit twice. */
    final Object id;

    final List<Selector> selectors;
    final List<Selector> selectorsRead;
    final boolean dryRun;
    final boolean shared;

    /** Whether its key or its estimate comes from the request's body. */
    final boolean needsBody;

    /** Null unless it is charged from the response's body. */
    final @Nullable BodyPrice price;

    /** Null unless it spends after the response. */
    final @Nullable Charge charge;

    /** A limit that counts nothing for a key. */
    Limit(AppliedPolicy policy, Object id, List<Selector> selectors) {
        this.policy = policy;
        this.id = id;
        this.selectors = selectors;
        this.selectorsRead = selectors;
        this.dryRun = policy.dryRun();
        this.shared = false;
        this.needsBody = Selector.anyIs(Selector.Kind.BODY, selectors);
        this.price = null;
        this.charge = null;
    }

    Limit(AppliedPolicy policy, Object id, KeyedLimit options, Plan plan) {
        boolean whole = plan.extent == Plan.Extent.ALL;
        this.policy = policy;
        this.id = id;
        this.selectors = options.selectors();
        this.selectorsRead = options.selectorsRead();
        this.dryRun = policy.dryRun();
        this.shared = options.store() == Store.REDIS;
        this.price = whole ? options.price() : null;
        this.charge = whole || options.price() == null ? options.charge() : null;
        // An unrouted request reaches no model, so its prompt is of no interest.
        boolean needsPrompt =
                price instanceof BodyPrice.Tokens && !plan.placement.route().isEmpty();
        this.needsBody = whole && (needsPrompt || Selector.anyIs(Selector.Kind.BODY, selectorsRead));
    }

    abstract Claim claim(Round round);

    abstract long lockRank();

    abstract Milestone endsAt();

    /** Its role before the body is read, if it is live and its key is known by then. */
    abstract Role roleBeforeBody();

    /** Whether a dry run that refuses a request for having no consumer still claims this. */
    boolean appliesWithoutConsumer() {
        return false;
    }

    /** Such a dry run claims what it would if it were live, and its quotas. */
    final boolean isMootFor(RequestView request) {
        return dryRun
                && policy.policy().options().requireConsumer()
                && !appliesWithoutConsumer()
                && Reason.isWantOfConsumer(FixedClaim.ConsumerLimit.refusalOf(request));
    }

    final Role roleIn(Round.Phase phase) {
        if (dryRun && needsBody) {
            return phase == Round.Phase.DRY_BODY ? Role.TAKE : Role.SKIP;
        }
        return switch (phase) {
            case HEADERS -> {
                Role own = Selector.anyIs(Selector.Kind.BODY, selectors) ? Role.SKIP : roleBeforeBody();
                yield dryRun && own != Role.SKIP ? Role.ADVISE : own;
            }
            case FINAL, INSTANCE -> Role.TAKE;
            case DRY_BODY -> Role.SKIP;
        };
    }
}
