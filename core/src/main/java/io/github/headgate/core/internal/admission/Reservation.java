package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.Estimate;
import io.github.headgate.core.internal.charge.KeyHistories;
import io.github.headgate.core.internal.charge.ModelUse;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.hold.Hold;
import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.usage.Usage;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a request is expected to cost in a limit whose price is in the response's body. The estimate is held until the
 * request is settled, so that the key's other requests know how much is open.
 */
final class Reservation {

    final Estimate.Demand demand;
    final long budget;
    final Hold hold;

    private final Claim claim;
    private final String historyKey;
    private final Estimate estimate;

    Reservation(Claim claim, String name, BodyPrice price, long fixedCost, long budget) {
        Round round = claim.round;
        this.claim = claim;
        this.budget = budget;
        String key = round.storedKey(name, claim.limit.selectors);
        String model = price instanceof BodyPrice.Money ? round.request.valueOf(Selector.MODEL) : null;
        Prices prices = round.plan.engine.policySet().prices();
        // Models differ in their tokenizers, and in how much they say.
        this.historyKey = model != null && prices.lists(model) ? key + model : key;
        this.estimate = new Estimate(
                price,
                prices,
                model,
                fixedCost,
                round.request.prompt(),
                round.state().histories.of(historyKey));
        this.demand = estimate.demand(budget);
        this.hold = round.newHold(claim.limit, key, demand.amount());
    }

    /** A claim that refuses a request whose cost this limit of models could not tell; null for any other request. */
    static @Nullable Claim refusalOfUnpriced(Limit limit, Round round) {
        if (round.plan.placement.route().isEmpty()) {
            return null;
        }
        String policy = "Policy '" + limit.policy.name() + "' ";
        ModelUse use = round.request.modelUse();
        if (use == ModelUse.BATCH || use == ModelUse.SESSION) {
            String what = use == ModelUse.BATCH ? "a batch or a training job" : "a WebSocket or a realtime session";
            return new FixedClaim(
                    limit,
                    round,
                    Reason.UNMETERED,
                    policy + "has a budget, and cannot learn what " + what + " uses. Send single calls.");
        }
        String model = limit.price instanceof BodyPrice.Money ? round.request.valueOf(Selector.MODEL) : null;
        return model == null || round.plan.engine.policySet().prices().covers(model)
                ? null
                : new FixedClaim(
                        limit,
                        round,
                        Reason.NO_PRICE,
                        policy + "has no price for the model '" + KeyHasher.printable(model) + "'.");
    }

    boolean neverFits(long limit) {
        return estimate.neverFits(limit);
    }

    /** Estimated where the response has not said yet. */
    long costSoFar(BodyReceipt body) {
        return Objects.requireNonNull(claim.limit.charge).covers(body.status())
                ? estimate.cost(body).amount()
                : 0;
    }

    long heldByOthers() {
        return hold.heldByOthers();
    }

    /**
     * If the work goes on after the response, leaves it to be settled when its result is read.
     *
     * @param charge describes that, given the model and what the limit is to count until then
     * @return that amount; empty if the request is to be settled now
     */
    OptionalLong defer(Receipt receipt, BiFunction<String, Long, DeferredCharge> charge) {
        BodyReceipt body = receipt.body();
        BodyReceipt.Job job = body.job();
        if (job == null
                || !job.running()
                || !claim.limit.isOfModels()
                || !Objects.requireNonNull(claim.limit.charge).covers(body.status())) {
            return OptionalLong.empty();
        }
        long reserved = Math.max(
                demand.amount(), Math.min(Usage.MOST, estimate.cost(body).amount()));
        String model = Objects.requireNonNullElse(estimate.model(), "");
        return claim.round
                        .state()
                        .jobs
                        .defer(job.id(), charge.apply(KeyHasher.printable(model), reserved), claim.limit.shared)
                ? OptionalLong.of(reserved)
                : OptionalLong.empty();
    }

    /** Gives what the request really cost, and learns from that for the key's next estimates. */
    long settle(Receipt receipt) {
        BodyReceipt body = receipt.body();
        if (!Objects.requireNonNull(claim.limit.charge).covers(body.status())) {
            return 0;
        }
        Estimate.Cost cost = estimate.cost(body);
        KeyHistories histories = claim.round.state().histories;
        if (cost.estimated()) {
            Counting.countEstimate(claim);
        } else if (cost.amount() > 0 && estimate.price() instanceof BodyPrice.Field) {
            histories.record(historyKey, 0, 0, cost.amount());
        } else if (cost.amount() > 0 && estimate.prompt().hasText()) {
            histories.record(historyKey, estimate.prompt().tokens(), body.input(), body.output());
        }
        return cost.amount();
    }
}
