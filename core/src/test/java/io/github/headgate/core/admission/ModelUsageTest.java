package io.github.headgate.core.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.DeferredCharge;
import io.github.headgate.core.internal.admission.JobListener;
import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.ModelUse;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.TokenCounts;
import io.github.headgate.core.rate.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Who hears of a model's usage, and when. */
class ModelUsageTest {
    private static final TestRequest CALL =
            TestRequest.from("192.0.2.1").with(Selector.MODEL, "m").asking(100, 900);
    private static final TestRequest READ = new TestRequest("192.0.2.2") {
        @Override
        public ModelUse modelUse() {
            return ModelUse.READ;
        }
    };

    private final TestGateway gateway =
            new TestGateway().load(Policies.policy("p", Policies.quota("tokens", Rules.BY_IP, 9000, 1, Rules.TOKENS)));
    private final List<Long> metered = new ArrayList<>();
    private final List<DeferredCharge> deferred = new ArrayList<>();
    private final List<BodyReceipt> results = new ArrayList<>();

    @BeforeEach
    void listen() {
        gateway.state.onTokens((model, tokens) -> metered.add(tokens.output()));
        gateway.state.leaveJobsTo(new JobListener() {
            @Override
            public boolean defer(String job, DeferredCharge charge, boolean shared) {
                return deferred.add(charge);
            }

            @Override
            public void onResult(String job, BodyReceipt result) {
                results.add(result);
            }
        });
    }

    private static BodyReceipt answer(int status, long output, BodyReceipt.Job job) {
        return new BodyReceipt(BodyReceipt.Result.SERVED, status, TokenCounts.of(100, output), 0, Map.of(), null, job);
    }

    private Ticket begin(TestRequest request, BodyReceipt body) {
        Ticket ticket = gateway.admit(request);
        ticket.watch(new Receipt() {
            @Override
            public int status() {
                return body.status();
            }

            @Override
            public BodyReceipt body() {
                return body;
            }
        });
        ticket.onServed();
        return ticket;
    }

    @Test
    void theMetersHearOfASuccessfulCallOnceAtItsLastByte() {
        Ticket ticket = begin(CALL, answer(200, 20, new BodyReceipt.Job("r1", false)));
        ticket.reach(Milestone.UPSTREAM_HEADERS);
        assertThat(metered).isEmpty();

        ticket.reach(Milestone.BODY);
        assertThat(metered).containsExactly(20L);

        ticket.end();
        begin(CALL, answer(500, 7, null)).end();
        assertThat(metered).containsExactly(20L);
        assertThat(deferred).isEmpty();
    }

    @Test
    void aStreamIsCountedAsItGoesAndCorrectedAtItsEnd() {
        Ticket ticket = begin(CALL, answer(200, 20, null));
        ticket.chargeSoFar(answer(200, 50, null));
        assertThat(gateway.used("p", CALL)).isEqualTo(150);

        ticket.end();
        assertThat(gateway.used("p", CALL)).isEqualTo(120);
    }

    @Test
    void aJobCountsItsReservationAndOnlyAFinishedResultSettlesItOnItsOwnersKey() {
        BodyReceipt running = answer(200, 0, new BodyReceipt.Job("r1", true));
        BodyReceipt done = answer(200, 400, new BodyReceipt.Job("r1", false));
        begin(CALL, running).end();
        Stream.of(running, answer(200, 9, null), done)
                .forEach(body -> begin(READ, body).end());

        assertThat(gateway.used("p", CALL)).isEqualTo(1000);
        assertThat(results).containsExactly(done);
        assertThat(deferred).last().isEqualTo(new DeferredCharge.OnMeters("m"));
        assertThat(metered).isEmpty();

        deferred.forEach(charge -> charge.settle(gateway.engine, done));
        assertThat(List.of(gateway.used("p", CALL), gateway.used("p", READ))).containsExactly(500L, 0L);
        assertThat(metered).containsExactly(400L);
    }
}
