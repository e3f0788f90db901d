package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.ModelUse;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.core.internal.policy.Boost;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.traffic.Endpoint;
import io.github.headgate.core.internal.traffic.EndpointLearner;
import java.net.InetAddress;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A request as the engine sees it, whether it came from a server or from elsewhere. Used by one thread at a time. */
public interface RequestView extends Caller {

    enum Purpose {
        /** To be served by an upstream or by the application. */
        SERVE,
        /** To read the caller's own usage, which spends no quota. */
        READ_USAGE,
        /** A web filter has answered it before anything could tell who its consumer is. Only rate limits apply. */
        ANSWERED
    }

    /**
     * What the policies want of a request's body.
     *
     * @param fields those that selectors and conditions name
     * @param live whether the request may be refused for its body. If not, it is only watched on its way
     */
    record BodyNeeds(Set<String> fields, boolean live) {}

    /** Why a body is refused. The {@code detail} is for the client, and holds nothing from the request. */
    record BodyProblem(Reason reason, String detail) {}

    default Purpose purpose() {
        return Purpose.SERVE;
    }

    /** The client's whole address, for bans and boosts; null if it is not known. */
    default @Nullable InetAddress ipAddress() {
        return null;
    }

    /** Sets what {@link #boost} gives from now on. */
    default void setBoost(@Nullable Boost boost) {}

    /** The client as operators know it: its consumer, or else its address. */
    default String clientName() {
        return Objects.requireNonNullElseGet(valueOf(Selector.CREDENTIAL), this::address);
    }

    /** Whether its consumer must be found even if the file has no use for it, as when a directory may name policies. */
    default boolean alwaysNeedsConsumer() {
        return false;
    }

    /** Whether the directory could not say who the consumer is. */
    default boolean isLookupFailed() {
        return false;
    }

    /** Whether it has a principal's name that is no consumer's, or no longer is. It then has no plan. */
    default boolean isUnknownConsumer() {
        return false;
    }

    /** Its route, service and listeners. */
    Placement placement();

    /** Whether the policy's {@code when} conditions hold and its {@code unless} conditions do not. One on a body that is still to be read may hold. */
    ConditionMatch meetsConditionsOf(ActivePolicy policy);

    /** The kind of call that this is, by its route, method and path. */
    default Endpoint endpointIn(EndpointLearner endpoints, long client) {
        return Endpoint.UNKNOWN;
    }

    /** How long the gateway waits for the upstream's headers; zero if there is no bound. */
    default long responseTimeoutNanos() {
        return 0;
    }

    /** How long the request stood in its server's own queue, before any filter saw it. */
    default long queuedNanos() {
        return 0;
    }

    /** Whether a load balancer will pick one of several instances of the service. */
    default boolean isLoadBalanced() {
        return false;
    }

    /** Where the request keeps time and goes on after any wait; null if it cannot wait. */
    default @Nullable RequestScheduler scheduler() {
        return null;
    }

    /** Finds the consumer. It is asked only if some policy depends on that, and cancelled if the client leaves. */
    default CompletableFuture<?> identify() {
        return CompletableFuture.completedFuture(null);
    }

    /** Finds the values of these {@code resolver:} selectors, for {@link #valueOf}. Cancelled if the client leaves. */
    default CompletableFuture<?> resolve(Set<Selector> resolvers) {
        return CompletableFuture.completedFuture(null);
    }

    /** The caller's own timeout, if it has stated one. */
    default long patienceNanos() {
        return Long.MAX_VALUE;
    }

    /**
     * Reads the body, for {@link #valueOf} and {@link #prompt}. Gives null if it is fine. Cancelled if the client
     * leaves.
     */
    default CompletableFuture<@Nullable BodyProblem> readBody(BodyNeeds needs) {
        return CompletableFuture.completedFuture(null);
    }

    /** The request is about to wait for a place, a turn or a permit. */
    default void onWait() {}

    default ModelUse modelUse() {
        return ModelUse.CALL;
    }

    /** Whether these fields of the body are known by now, or never will be. */
    default boolean hasRead(Set<String> fields) {
        return true;
    }

    default Prompt prompt() {
        return Prompt.NONE;
    }
}
