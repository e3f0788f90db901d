package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.Estimate;
import io.github.headgate.core.internal.charge.KeyHistories;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.hold.Hold;
import io.github.headgate.core.internal.policy.BodyPrice;
import java.util.Objects;

/**
 * What a request is expected to cost in a limit whose price is in the response's body. The estimate is held until the
 * request is settled, so that the key's other requests know how much is open.
 */
final class Reservation {

    final Estimate.Demand demand;
    final long budget;
    final Hold hold;

    private final Claim claim;
    private final String key;
    private final Estimate estimate;

    Reservation(Claim claim, String name, BodyPrice price, long fixedCost, long budget) {
        Round round = claim.round;
        this.claim = claim;
        this.budget = budget;
        this.key = round.storedKey(name, claim.limit.selectors);
        this.estimate = new Estimate(
                price,
                fixedCost,
                round.request.prompt(),
                round.state().histories.of(key));
        this.demand = estimate.demand(budget);
        this.hold = round.newHold(claim.limit, key, demand.amount());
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
            histories.record(key, 0, 0, cost.amount());
        } else if (cost.amount() > 0 && estimate.prompt().hasText()) {
            histories.record(key, estimate.prompt().tokens(), body.input(), body.output());
        }
        return cost.amount();
    }
}
