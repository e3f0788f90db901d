package io.github.headgate.core.admission;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RequestScheduler;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.core.internal.policy.Boost;
import io.github.headgate.core.internal.policy.Selector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A request for tests. Each method that describes it gives a copy, which keeps the overrides of a subclass. */
public class TestRequest implements RequestView, Cloneable {

    private String address;
    private Map<Selector, String> values = Map.of();
    private Placement placement = new Placement("orders", List.of(), "orders", List.of());
    private Set<String> unmet = Set.of();
    private Purpose purpose = Purpose.SERVE;
    private boolean loadBalanced;
    private RequestScheduler scheduler;
    private CompletableFuture<?> identity = CompletableFuture.allOf();
    private CompletableFuture<BodyProblem> body = CompletableFuture.completedFuture(null);
    private Prompt prompt = Prompt.NONE;
    private Boost boost;

    /** As with a real request, nothing in the body is known until it has been read. */
    private CompletableFuture<BodyProblem> read = new CompletableFuture<>();

    /** It goes to the route and the service {@code orders}. */
    public TestRequest(String address) {
        this.address = address;
    }

    public static TestRequest from(String address) {
        return new TestRequest(address);
    }

    public TestRequest with(Selector selector, String value) {
        Map<Selector, String> more = new HashMap<>(values);
        more.put(selector, value);
        return changed(copy -> copy.values = more);
    }

    public TestRequest as(String consumer) {
        return with(Selector.CREDENTIAL, consumer);
    }

    public TestRequest at(Placement other) {
        return changed(copy -> copy.placement = other);
    }

    /** To a route of the service's name, which names these policies. */
    public TestRequest to(String service, String... policies) {
        return at(new Placement(service, List.of(policies), service, List.of()));
    }

    /** It does not meet this policy's conditions. The policy must have some, such as {@link Policies#CONDITIONAL}. */
    public TestRequest failing(String policy) {
        return changed(copy -> copy.unmet = Set.of(policy));
    }

    public TestRequest inOrderTo(Purpose other) {
        return changed(copy -> copy.purpose = other);
    }

    public TestRequest loadBalanced() {
        return changed(copy -> copy.loadBalanced = true);
    }

    public TestRequest on(RequestScheduler own) {
        return changed(copy -> copy.scheduler = own);
    }

    /** Its consumer is known once this completes. */
    public TestRequest identifiedBy(CompletableFuture<?> lookUp) {
        return changed(copy -> copy.identity = lookUp);
    }

    /** Its body has arrived once this completes, with null if it is fine. */
    public TestRequest sending(CompletableFuture<BodyProblem> arrival) {
        return changed(copy -> copy.body = arrival);
    }

    public TestRequest asking(long promptTokens, long declaredOutput) {
        return changed(copy -> copy.prompt = new Prompt(promptTokens, promptTokens / 2, declaredOutput));
    }

    private TestRequest changed(Consumer<TestRequest> change) {
        try {
            TestRequest copy = (TestRequest) clone();
            copy.read = new CompletableFuture<>();
            change.accept(copy);
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public String address() {
        return address;
    }

    @Override
    public String valueOf(Selector selector) {
        return switch (selector.kind()) {
            case ROUTE -> values.getOrDefault(selector, placement.route());
            case SERVICE -> placement.service();
            case BODY -> read.isDone() ? values.get(selector) : null;
            default -> values.get(selector);
        };
    }

    @Override
    public Placement placement() {
        return placement;
    }

    @Override
    public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
        return ConditionMatch.of(!unmet.contains(policy.name()));
    }

    @Override
    public Purpose purpose() {
        return purpose;
    }

    @Override
    public boolean isLoadBalanced() {
        return loadBalanced;
    }

    @Override
    public RequestScheduler scheduler() {
        return scheduler;
    }

    @Override
    public CompletableFuture<?> identify() {
        return identity;
    }

    @Override
    public CompletableFuture<BodyProblem> readBody(BodyNeeds needs) {
        read = body;
        return body.copy();
    }

    @Override
    public Prompt prompt() {
        return read.isDone() ? prompt : Prompt.NONE;
    }

    @Override
    public void setBoost(Boost found) {
        boost = found;
    }

    @Override
    public Boost boost() {
        return boost;
    }
}
