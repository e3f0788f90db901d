package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

    final boolean dryRun;
    final boolean shared;

    /** The fields of the request's body that make its key or its price, or that decide whether it applies. */
    final Set<String> bodyFields;

    /** Whether it needs those, or the prompt. */
    final boolean needsBody;

    /** Whether nothing can be said of it before the body is read. */
    private final boolean awaitsBody;

    /** Null unless it is charged from the response's body. */
    final @Nullable BodyPrice price;

    /** Null unless it spends after the response. */
    final @Nullable Charge charge;

    /** A limit that counts nothing for a key. */
    Limit(AppliedPolicy policy, Object id, List<Selector> selectors) {
        this.policy = policy;
        this.id = id;
        this.selectors = selectors;

        this.dryRun = policy.dryRun();
        this.shared = false;
        this.bodyFields = fieldsOf(selectors, List.of(policy)).collect(Collectors.toUnmodifiableSet());
        this.needsBody = !bodyFields.isEmpty();
        this.awaitsBody = needsBody;
        this.price = null;
        this.charge = null;
    }

    /** @param deciding the policies whose conditions decide whether it applies, and how */
    Limit(AppliedPolicy policy, Object id, KeyedLimit options, List<AppliedPolicy> deciding, Plan plan) {
        boolean whole = plan.extent == Plan.Extent.ALL;
        this.policy = policy;
        this.id = id;
        this.selectors = options.selectors();
        this.dryRun = policy.dryRun();
        this.shared = options.store() == Store.REDIS;
        this.price = whole ? options.price() : null;
        this.charge = whole || options.price() == null ? options.charge() : null;
        // An unrouted request reaches no model, so its prompt is of no interest.
        boolean needsPrompt = price != null
                && !(price instanceof BodyPrice.Field)
                && !plan.placement.route().isEmpty();
        List<Selector> read = new ArrayList<>(options.selectorsRead());
        if (needsPrompt && price instanceof BodyPrice.Money) {
            read.add(Selector.MODEL);
        }
        this.bodyFields = fieldsOf(read, deciding).collect(Collectors.toUnmodifiableSet());
        this.needsBody = whole && (needsPrompt || !bodyFields.isEmpty());
        this.awaitsBody = fieldsOf(selectors, deciding).findAny().isPresent();
    }

    private static Stream<String> fieldsOf(List<Selector> selectors, List<AppliedPolicy> deciding) {
        return Stream.concat(
                selectors.stream().flatMap(selector -> Stream.ofNullable(selector.bodyField())),
                deciding.stream().flatMap(each -> each.policy().testedFields.stream()));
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

    final boolean isOfModels() {
        return price != null && price.isOfModels();
    }

    /** Whether the request need not claim it. */
    final boolean isMootFor(Round round) {
        RequestView request = round.request;
        if (round.plan.readsResult(request)) {
            // It keeps the policies that its call may have met, so that its response is read.
            if (isOfModels() || !policy.policy().options().when().body().isEmpty()) {
                return true;
            }
        }
        // A dry run that lacks its consumer claims what it would if it were live, and its quotas.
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
                Role own = awaitsBody ? Role.SKIP : roleBeforeBody();
                yield dryRun && own != Role.SKIP ? Role.ADVISE : own;
            }
            case FINAL, INSTANCE -> Role.TAKE;
            case DRY_BODY -> Role.SKIP;
        };
    }
}
