package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.replacing;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.policy.Attachments;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.rate.Evaluation;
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
    private final Generation layered = Generation.compile(
            new PolicySet(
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
                    Set.of()),
            gateway.ticker,
            null);

    @Test
    void r1PoliciesAttachAtFiveLevelsMostSpecificFirst() {
        assertThat(attached(new Placement("pat", "checkout", List.of("m"), "orders", List.of("other", "public"))))
                .containsExactly("c CONSUMER", "r ROUTE", "m ROUTE", "s SERVICE", "l LISTENER", "g GLOBAL");
    }

    @Test
    void r1EveryLevelMustAdmitAndTheMostSpecificRefusalIsNamed() {
        Placement service = new Placement(null, "other", List.of(), "orders", List.of());
        decide(service);
        decide(service);

        Decision.Limited limited =
                (Decision.Limited) decide(new Placement("pat", "checkout", List.of(), "orders", List.of()));

        assertThat(limited.policy()).isEqualTo("s");
        assertThat(limited.budget().violated()).containsExactly("s", "g");
    }

    @Test
    void r2APolicyAttachedTwiceIsMetOnceAtItsMostSpecificPlaceWithOneBudget() {
        Placement sam = new Placement("sam", "", List.of("g"), "", List.of());

        assertThat(attached(sam)).containsExactly("g CONSUMER");
        assertThat(decide(sam)).isInstanceOf(Decision.Admitted.class);
        assertThat(decide(TestGateway.ANYWHERE)).isInstanceOf(Decision.Admitted.class);
        assertThat(decide(sam)).isInstanceOf(Decision.Limited.class);
    }

    @Test
    void r3AnUnroutedRequestMeetsOnlyListenerAndGlobalPolicies() {
        assertThat(attached(new Placement(null, "", List.of(), "", List.of("public"))))
                .containsExactly("l LISTENER", "g GLOBAL");
    }

    @Test
    void r12WithNoRuleNoKeyIsBuilt() {
        gateway.load(byIp("lifted", perHour(1)), Policy.of("empty"));
        Request keyless = new TestRequest(null, "orders", Set.of("lifted"));

        assertThat(((Decision.Admitted) gateway.decide(keyless)).budget()).isEqualTo(Evaluation.Admitted.UNLIMITED);
    }

    @Test
    void r13APolicyThatAppliesSwitchesOffThoseItReplaces() {
        gateway.load(
                byIp("a", perHour(1)),
                replacing(byIp("gold", perHour(5)), "a"),
                replacing(Policy.of("x"), "b"),
                byIp("b", perHour(2)));

        assertThat(gateway.select(ALICE).includes("gold")).isTrue();
        assertThat(gateway.select(ALICE).includes("a")).isFalse();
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
        Policy gold = replacing(byIp("gold", perHour(5)), "basic");
        gateway.load(gold.asDryRun(), byIp("basic", perHour(2)));
        assertThat(gateway.passes(ALICE, 9)).isEqualTo(2);

        gateway.load(gold, byIp("basic", perHour(2)));
        gateway.policy("gold").suspend(Duration.ofMinutes(1));

        assertThat(gateway.passes(ALICE, 9)).isEqualTo(9);
    }

    private List<String> attached(Placement placement) {
        return layered.attachedTo(placement).stream()
                .map(each -> each.policy().name() + " " + each.level())
                .toList();
    }

    private Decision decide(Placement placement) {
        return layered.admit(layered.select(layered.attachedTo(placement), ALICE), ALICE);
    }
}
