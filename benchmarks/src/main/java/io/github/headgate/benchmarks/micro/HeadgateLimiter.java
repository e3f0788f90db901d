package io.github.headgate.benchmarks.micro;

import io.github.headgate.core.admission.Generation;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.pipeline.ConditionMatch;
import io.github.headgate.core.internal.pipeline.Pipeline;
import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.policy.Window;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The call that the gateway makes for each request, on the system clock, with global policies that select by address. */
final class HeadgateLimiter implements KeyedLimiter {

    /** A request whose route and address are known already. */
    record InMemoryRequestView(Placement placement, String address) implements RequestView {

        @Override
        public @Nullable String valueOf(Selector selector) {
            return selector.kind() == Selector.Kind.CREDENTIAL ? placement.consumer() : null;
        }

        @Override
        public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
            return ConditionMatch.EVERY_READING;
        }
    }

    private static final Placement ORDERS = placementOf(null);

    private final Generation generation;
    private final Pipeline pipeline;
    private final int cellsPerKey;

    HeadgateLimiter(int policies, Window... windows) {
        PolicySet set = PolicySet.of(IntStream.range(0, policies)
                .mapToObj(i -> Policy.of("policy-" + i, RateRule.of(List.of(Selector.IP), windows)))
                .toArray(Policy[]::new));
        this.generation = Generation.compile(set, Ticker.system(), null);
        this.pipeline = Facades.unwrap(generation);
        this.cellsPerKey = policies * windows.length;
    }

    static Placement placementOf(@Nullable String consumer) {
        return new Placement(consumer, "orders", List.of(), "orders", List.of());
    }

    @Override
    public Ticket check(String key) {
        return pipeline.admit(new InMemoryRequestView(ORDERS, key));
    }

    @Override
    public boolean admits(String key) {
        return check(key).state() == Ticket.State.ADMITTED;
    }

    @Override
    public long keysHeld() {
        return generation.policies().stream()
                        .mapToLong(policy -> policy.budgets().liveKeys())
                        .sum()
                / cellsPerKey;
    }
}
