package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.CONDITIONAL;
import static io.github.headgate.core.admission.Policies.dry;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.replacing;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.AppliedPolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.policy.Attachments;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.Prices;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which policies a request meets. */
class AttachmentTest {

    private static final TestRequest ALICE = TestRequest.from("192.0.2.1");

    private final TestGateway gateway = new TestGateway();

    private final TestGateway layered = new TestGateway()
            .load(new PolicySet(
                    Stream.of("g", "l", "s", "m", "r", "c")
                            .map(name -> byIp(name, perHour(2)))
                            .toList(),
                    new Attachments(
                            List.of("g", "g"),
                            Map.of("public", List.of("l")),
                            Map.of("orders", List.of("s")),
                            Map.of("checkout", List.of("r")),
                            Map.of("pat", List.of("c"), "sam", List.of("g", "gone"))),
                    100,
                    Set.of(),
                    Prices.NONE));

    @Test
    void r1PoliciesAttachAtFiveLevelsMostSpecificFirst() {
        Placement checkout = new Placement("checkout", List.of("m"), "orders", List.of("other", "public"));

        assertThat(attached(ALICE.as("pat").at(checkout)))
                .containsExactly("c CONSUMER", "r ROUTE", "m ROUTE", "s SERVICE", "l LISTENER", "g GLOBAL");
        assertThat(layered.engine.attachedTo(checkout).keySet())
                .extracting(ActivePolicy::name)
                .containsExactly("r", "m", "s", "l", "g");
    }

    @Test
    void r1EveryLevelMustAdmitAndTheMostSpecificRefusalIsNamed() {
        assertThat(layered.passes(ALICE, 2)).isEqualTo(2);

        Rejection rejection =
                layered.refusal(ALICE.as("pat").at(new Placement("checkout", List.of(), "orders", List.of())));

        assertThat(rejection.policy()).isEqualTo("s");
        assertThat(rejection.policies()).containsExactly("s", "g");
    }

    @Test
    void r1AConsumersPoliciesComeFromTheFileAndThenFromTheDirectory() {
        TestRequest listed = new TestRequest("192.0.2.1") {
            @Override
            public ConsumerSettings consumerSettings() {
                return new ConsumerSettings(List.of("m"), null, null, Map.of(), 1, null, null);
            }
        };

        assertThat(layered.admit(listed.as("pat").to("other")).findings().policies())
                .extracting(AppliedPolicy::name)
                .containsExactly("c", "m", "g");
    }

    @Test
    void r2APolicyAttachedTwiceIsMetOnceAtItsMostSpecificPlaceWithOneBudget() {
        TestRequest sam = ALICE.as("sam").to("other", "g");

        assertThat(attached(sam)).containsExactly("g CONSUMER");
        layered.admit(sam);
        layered.admit(ALICE.at(Placement.UNROUTED));
        assertThat(layered.decide(sam).reason()).isEqualTo(Reason.OVER_RATE);
    }

    @Test
    void r3AnUnroutedRequestMeetsOnlyListenerAndGlobalPolicies() {
        assertThat(attached(ALICE.as("pat").at(new Placement("", List.of(), "", List.of("public")))))
                .containsExactly("l LISTENER", "g GLOBAL");
    }

    @Test
    void r12WithNoRuleNoKeyIsBuilt() {
        gateway.load(with(byIp("lifted", perHour(1)), CONDITIONAL), policy("empty"));
        TestRequest untouchable = new TestRequest("") {
            @Override
            public String address() {
                throw new AssertionError("A key was built");
            }
        };

        assertThat(gateway.admit(untouchable.failing("lifted")).findings().rate())
                .isNull();
        assertThat(gateway.load().admit(untouchable).duties().meetsPolicies()).isFalse();
    }

    @Test
    void r13APolicyThatAppliesSwitchesOffThoseItReplaces() {
        gateway.load(
                byIp("a", perHour(1)),
                with(byIp("gold", perHour(5)), CONDITIONAL, replacing("a")),
                policy("x", replacing("b")),
                byIp("b", perHour(2)));

        assertThat(gateway.engine.select(ALICE)).extracting(AppliedPolicy::name).containsExactly("gold", "x");
        assertThat(gateway.passes(ALICE, 9)).isEqualTo(5);
        assertThat(gateway.passes(ALICE.failing("gold"), 9)).isOne();
    }

    @Test
    void r13ASpecificPolicyLiftsNothingByItself() {
        gateway.load(byIp("gold", perHour(5)), byIp("basic", perHour(2)));

        assertThat(gateway.passes(ALICE, 9)).isEqualTo(2);
    }

    @Test
    void r13APolicyWrittenAsADryRunDoesNotReplaceButASuspendedOneGoesOn() {
        Policy gold = with(byIp("gold", perHour(5)), replacing("basic"));
        gateway.load(dry(gold), byIp("basic", perHour(2)));
        assertThat(gateway.passes(ALICE, 9)).isEqualTo(2);

        gateway.load(gold, byIp("basic", perHour(2)));
        gateway.policy("gold").suspend(Duration.ofMinutes(1));
        assertThat(gateway.passes(ALICE, 9)).isEqualTo(9);
    }

    @Test
    void i5APolicyThatOnlySomeReadingsMeetLimitsButReplacesNothing() {
        gateway.load(with(byIp("gold", perHour(1)), CONDITIONAL, replacing("basic")), byIp("basic", perHour(1)));
        TestRequest ambiguous = new TestRequest("192.0.2.1") {
            @Override
            public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
                return ConditionMatch.SOME_READINGS;
            }
        };

        gateway.admit(ambiguous);

        assertThat(gateway.refusal(ambiguous).policies()).containsExactly("gold", "basic");
        assertThat(gateway.refusal(ALICE).policies()).containsExactly("gold");
    }

    private List<String> attached(TestRequest request) {
        return layered.engine.attachedTo(request).entrySet().stream()
                .map(each -> each.getKey().name() + " " + each.getValue())
                .toList();
    }
}
