package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.DRY_RUN;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.rate.Rules.BODY_USER;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.OK;
import static io.github.headgate.core.rate.Rules.TOKENS;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.tokens;
import static io.github.headgate.core.rate.Rules.usage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.Findings;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.policy.RateRule;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Quotas, and prices that are in the response's body. */
class QuotaTest extends OnEachStore {

    @Test
    void aNameIsPaidOnceAtItsHighestCostAndEachOfItsLimitsMustFit() {
        load(
                policy("large", quota("calls", BY_IP, 9, 2, null)),
                policy("small", quota("calls", BY_IP, 5)),
                policy("dry", DRY_RUN, quota("calls", BY_IP, 2)));

        assertThat(gateway.serve(gateway.admit(ALICE), OK).findings().quota().remaining())
                .isEqualTo(3);
        assertThat(gateway.admit(ALICE).findings().wouldReject()).containsExactly("dry");
        pass(Duration.ofMinutes(10));
        Findings refused = gateway.decide(ALICE).findings();

        assertThat(refused.rejection()).isEqualTo(rejection(Reason.OVER_QUOTA, "small", 5, 3000));
        assertThat(refused.quota().remaining()).isOne();
        assertThat(gateway.thresholds).containsExactly(5L);
        assertThat(gateway.engine.quotaStatistics().get("calls").refused.sum()).isOne();
        pass(Duration.ofMinutes(50));
        assertThat(gateway.passes(ALICE, 3)).isEqualTo(2);
    }

    @Test
    void theHeadersShowTheQuotaWithTheLeastLeft() {
        load(
                policy("p", quota("a", BY_IP, 9), quota("b", BY_IP, 3), quota("c", BY_IP, 5)),
                policy("dry", DRY_RUN, quota("d", BY_IP, 1)));

        assertThat(gateway.admit(ALICE).findings().quota().limit()).isEqualTo(3);
    }

    @Test
    void aPromptThatCanNeverFitIsRefusedForGood() {
        define(policy("rate", tokens(BY_IP, perHour(100))), policy("quota", quota("tokens", BY_IP, 80, 1, TOKENS)));

        assertThat(gateway.refusal(ALICE.asking(300, 0).to("orders", "rate")))
                .isEqualTo(rejection(Reason.NEVER_FITS, "rate", 100, 1));
        assertThat(gateway.refusal(ALICE.asking(300, 0).to("orders", "quota")))
                .isEqualTo(rejection(Reason.NEVER_FITS, "quota", 80, 1));
    }

    @Test
    void aResponseWithNoUsageIsChargedAnEstimateAndCountedOnce() {
        load(policy("p", tokens(BY_IP, perHour(999)), quota("tokens", BY_IP, 999, 1, TOKENS)));
        Receipt silent = new Receipt() {
            @Override
            public int status() {
                return 200;
            }

            @Override
            public BodyReceipt body() {
                return BodyReceipt.AWAITED;
            }
        };

        gateway.serve(gateway.admit(ALICE.asking(40, 100)), silent);

        assertThat(gateway.used("p", ALICE)).isEqualTo(40);
        assertThat(gateway.policy("p").state().estimated.sum()).isOne();
    }

    @Test
    void aKeysUsualOutputIsReservedOnceItIsKnown() {
        load(policy("p", tokens(BY_IP, perHour(1000))));
        TestRequest undeclared = ALICE.asking(10, Prompt.UNDECLARED);

        Ticket first = gateway.admit(undeclared);
        assertThat(first.findings().rate().remaining()).isEqualTo(490);
        gateway.serve(first, usage(10, 20));

        assertThat(gateway.admit(undeclared).findings().rate().remaining()).isEqualTo(940);
        assertThat(gateway.decide(ALICE.asking(10, 990)).findings().rate().remaining())
                .as("too little, but not nothing")
                .isEqualTo(940);
    }

    @Test
    void aBadBodyIsRefusedWithItsDetailAndPaysTheLimitsThatNeedNoBody() {
        load(byIp("plain", perHour(9)), policy("reader", RateRule.of(List.of(BODY_USER), perHour(9))));

        for (Reason reason :
                List.of(Reason.BAD_BODY, Reason.BODY_TOO_LARGE, Reason.BODY_TOO_SLOW, Reason.NO_ROOM_FOR_BODY)) {
            assertThat(gateway.refusal(ALICE.sending(
                            CompletableFuture.completedFuture(new RequestView.BodyProblem(reason, "why")))))
                    .isEqualTo(new Rejection(
                            reason, List.of("reader"), List.of("reader"), 0, Duration.ofSeconds(1), "why"));
        }

        assertThat(gateway.balance("plain", ALICE).remaining()).isEqualTo(6);
        assertThat(gateway.policy("reader").counts()).isEqualTo(new Counts(0, 3, 1, 0));
    }
}
