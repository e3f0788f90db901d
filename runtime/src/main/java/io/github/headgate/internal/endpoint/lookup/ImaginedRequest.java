package io.github.headgate.internal.endpoint.lookup;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RequestScheduler;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.charge.ModelUse;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.core.internal.policy.Boost;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.internal.identity.HttpRequestView;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A described request as the engine forecasts it. Its consumer and its keys are found already. */
record ImaginedRequest(RequestLocator.Located place, Paths paths) implements RequestView {

    /** Which requests it stands for. */
    enum Paths {
        AS_GIVEN,
        /** Only a client is described, and it meets each policy that holds on some path or method of the route. */
        ANY,
        /** The same, but only those that hold on all of them. */
        EVERY
    }

    HttpRequestView request() {
        return place.request();
    }

    @Override
    public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
        if (paths == Paths.AS_GIVEN) {
            return request().meetsConditionsOf(policy);
        }
        ConditionMatch match = request()
                .meetsConditionsOnAnyPath(
                        policy.name(),
                        place.route() == null ? List.of() : place.route().paths());
        return paths == Paths.ANY ? match : ConditionMatch.of(match == ConditionMatch.EVERY_READING);
    }

    @Override
    public boolean alwaysNeedsConsumer() {
        return request().alwaysNeedsConsumer();
    }

    /** With none, the engine would refuse where a real request waits.  */
    @Override
    public RequestScheduler scheduler() {
        return (task, nanos) ->
                CompletableFuture.runAsync(task, CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS));
    }

    @Override
    public ModelUse modelUse() {
        return request().modelUse();
    }

    @Override
    public Placement placement() {
        return request().placement();
    }

    @Override
    public String address() {
        return request().address();
    }

    @Override
    public InetAddress ipAddress() {
        return request().ipAddress();
    }

    @Override
    public @Nullable String valueOf(Selector selector) {
        return request().valueOf(selector);
    }

    @Override
    public @Nullable ConsumerSettings consumerSettings() {
        return request().consumerSettings();
    }

    @Override
    public @Nullable ConsumerSettings groupSettings() {
        return request().groupSettings();
    }

    @Override
    public boolean isUnknownConsumer() {
        return request().isUnknownConsumer();
    }

    @Override
    public boolean isLookupFailed() {
        return request().isLookupFailed();
    }

    @Override
    public @Nullable Boost boost() {
        return request().boost();
    }

    @Override
    public boolean isLoadBalanced() {
        return request().isLoadBalanced();
    }

    @Override
    public long patienceNanos() {
        return request().patienceNanos();
    }

    @Override
    public CompletableFuture<@Nullable BodyProblem> readBody(BodyNeeds needs) {
        return place.body().apply(needs.fields());
    }

    @Override
    public Prompt prompt() {
        return request().prompt();
    }
}
