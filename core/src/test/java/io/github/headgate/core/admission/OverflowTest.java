package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.override.Refill;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.rate.Rules;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Keys for which a table has no room. In the shared store, that is while an instance counts alone. */
class OverflowTest extends OnEachStore {

    private static final Selector TENANT = new Selector(Selector.Kind.HEADER, "x-tenant");
    private static final List<Selector> BY_TENANT = List.of(TENANT);
    private static final int ROOM = 10;

    @BeforeEach
    void loseTheStore() {
        store.reachable = false;
    }

    private void loadWithLittleRoom(Object... limits) {
        Policy policy = policy("p", limits).withStore(kind);
        gateway.load(PolicySet.of(policy).withMaxKeys(ROOM));
    }

    private int served(TestRequest client, String tenant, int requests) {
        int served = 0;
        for (int i = 0; i < requests; i++) {
            Ticket ticket = gateway.decide(client.with(TENANT, tenant));
            served += ticket.isAdmitted() ? 1 : 0;
            gateway.serve(ticket, Rules.OK);
        }
        return served;
    }

    private int flood(TestRequest client, int keys, int requestsEach) {
        return IntStream.range(0, keys)
                .map(i -> served(client, "made up " + i, requestsEach))
                .sum();
    }

    @Test
    void r11MadeUpKeysBeyondTheRoomShareOneBudgetForTheirAddress() {
        loadWithLittleRoom(RateRule.of(BY_TENANT, perHour(2)));

        assertThat(flood(ALICE, 100, 2)).isEqualTo(2 * ROOM + 2);
        assertThat(served(BOB, "real", 5)).isEqualTo(2);
        assertThat(gateway.policy("p").keys().untracked()).isEqualTo(2 * 90 + 5);
    }

    @Test
    void r11AChargeAfterTheResponseGoesToTheOverflowBudgetToo() {
        loadWithLittleRoom(Rules.rule(BY_TENANT, perHour(2), 1, new Charge(Set.of(200), null, null)));

        assertThat(flood(ALICE, 100, 2)).isEqualTo(2 * ROOM + 2);
    }

    @Test
    void r11ARequestThatAnotherLimitRefusesSpendsNoOverflowBudget() {
        loadWithLittleRoom(RateRule.of(BY_TENANT, perHour(1)), Policies.permits(1));
        flood(ALICE, ROOM, 1);
        Ticket running = gateway.admit(ALICE.with(TENANT, "running"));

        assertThat(served(BOB, "real", 3)).isZero();
        gateway.end(running);
        assertThat(served(BOB, "real", 3)).isOne();
    }

    @Test
    void r11AFloodOfAddressesShutsNoNewcomerOutAndFreesNoHeavyClient() {
        loadWithLittleRoom(RateRule.of(BY_TENANT, perHour(3)));
        flood(ALICE, ROOM + 1, 3);

        for (int i = 0; i < 100_000; i++) {
            assertThat(served(TestRequest.from("flood " + i), "new", 1)).isOne();
        }

        assertThat(served(ALICE, "another", 1)).isZero();
        assertThat(served(BOB, "real", 5)).isEqualTo(3);
    }

    @Test
    void r11TheOverflowStaysBoundedWhenEveryAddressInItIsThrottled() {
        loadWithLittleRoom(RateRule.of(BY_TENANT, perHour(1)));
        flood(ALICE, ROOM, 1);

        for (int i = 0; i < 100_000; i++) {
            assertThat(served(TestRequest.from("flood " + i), "new", 2)).isOne();
        }

        assertThat(gateway.policy("p").rules().get(0).table().overflow().liveCells())
                .isLessThanOrEqualTo(65_536);
    }

    @Test
    void g2TheOverflowBudgetFollowsAReload() {
        loadWithLittleRoom(RateRule.of(BY_TENANT, perHour(3)));
        flood(ALICE, ROOM + 1, 3);

        loadWithLittleRoom(RateRule.of(BY_TENANT, perHour(5)));

        assertThat(served(ALICE, "another", 9)).isEqualTo(2);
    }

    @Test
    void aQuotaHoldsTheAddressToItsLimitAndBillsTheOverflowRow() {
        loadWithLittleRoom(quota("calls", BY_TENANT, 3));

        assertThat(flood(ALICE, 100, 1)).isEqualTo(ROOM + 3);
        assertThat(served(BOB, "real", 5)).isEqualTo(3);
        assertThat(served(ALICE, "made up 0", 5)).isEqualTo(2);

        ActiveQuota quota = gateway.policy("p").quotas().get(0);
        assertThat(quota.store().read(quota.termsOf("#overflow")).join().used()).isEqualTo(6);
        assertThat(quota.statistics().untracked.sum()).isEqualTo(90 + 5);
        assertThat(gateway.thresholds).doesNotContain(6L);
        pass(Duration.ofHours(1));
        assertThat(served(BOB, "real", 5)).isEqualTo(3);
    }

    @Test
    void aLookUpShowsTheOverflowBudgetOfAQuotaAndAResetRefillsIt() {
        store.reachable = true;
        loadWithLittleRoom(quota("calls", BY_TENANT, 3));
        flood(ALICE, ROOM, 1);
        store.fillUp();
        assertThat(served(BOB, "real", 5)).isEqualTo(3);
        TestRequest refused = BOB.with(TENANT, "real");
        ActiveQuota quota = gateway.policy("p").quotas().get(0);
        assertThat(quota.standingOf(quota.termsOf(refused), refused).join().used())
                .isEqualTo(3);
        Period period = quota.standingOf(quota.termsOf(refused), refused).join().period();

        assertThat(quota.overflow().take(quota.id(), period, refused.address())).isEqualTo(3);

        assertThat(served(BOB, "real", 1)).isOne();
    }

    @Test
    void aResetRefillsTheOverflowBudgetOfARule() {
        loadWithLittleRoom(RateRule.of(BY_TENANT, perHour(3)));
        flood(ALICE, ROOM, 3);
        assertThat(served(BOB, "real", 5)).isEqualTo(3);
        store.reachable = true;

        assertThat(gateway.policy("p").keys().refillsOf(BOB.with(TENANT, "real"), any -> true))
                .allMatch(Refill::reset);

        store.reachable = false;
        assertThat(served(BOB, "real", 5)).isEqualTo(3);
    }
}
