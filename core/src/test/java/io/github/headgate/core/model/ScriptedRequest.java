package io.github.headgate.core.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.admission.RequestScheduler;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Selector;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A request that a scenario leads through the engine, as a gateway would. */
final class ScriptedRequest {

    /** How far an admitted request has come on its latest route. */
    enum Stage {
        ADMITTED,
        TRIED,
        SERVED,
        UPSTREAM_HEADERS,
        RESPONSE,
        BODY,
        END
    }

    /** A wish for the body that is still open. */
    record Read(boolean live, CompletableFuture<RequestView.BodyProblem> answer) {}

    final Scenario.Client client;
    final Deque<Read> reads = new ArrayDeque<>();
    CompletableFuture<?> identity = CompletableFuture.allOf();
    Ticket ticket;
    Stage stage = Stage.ADMITTED;
    boolean bodySent;
    int waits;
    int forwards;

    private final RequestScheduler scheduler;

    /** Whether a live policy has asked for its body since it last began to wait. */
    private boolean reading;

    /** @param afterEachTask runs after each of its later steps */
    ScriptedRequest(Scenario.Client client, RequestScheduler scheduler, Consumer<ScriptedRequest> afterEachTask) {
        this.client = client;
        this.bodySent = !client.slowBody();
        this.scheduler = (task, delay) -> scheduler.schedule(
                () -> {
                    task.run();
                    afterEachTask.accept(this);
                },
                delay);
    }

    RequestView.BodyProblem bodyProblem() {
        return client.badBody() ? new RequestView.BodyProblem(Reason.BAD_BODY, "malformed") : null;
    }

    boolean isDecided() {
        return ticket.pending() == null || ticket.pending().isDone();
    }

    boolean isRunning() {
        return isDecided() && ticket.isAdmitted() && !ticket.isEnded();
    }

    boolean mayBeForwarded() {
        return isRunning() && stage.compareTo(Stage.RESPONSE) < 0 && forwards < 2;
    }

    void forward(RateLimitEngine engine, Placement route) {
        stage = Stage.ADMITTED;
        forwards++;
        engine.readmit(ticket, on(route));
    }

    void proceed() {
        stage = EnumSet.range(stage, Stage.END).stream().skip(1).findFirst().orElseThrow();
        switch (stage) {
            case TRIED -> ticket.onTry();
            case SERVED -> {
                ticket.onServed();
                ticket.watch(client.receipt());
            }
            default -> ticket.reach(Milestone.valueOf(stage.name()));
        }
    }

    /** In the words of {@link NaiveCall#outcome}. */
    String outcome() {
        if (isDecided() && ticket.isRefused()) {
            Rejection rejection = ticket.findings().rejection();
            return NaiveCall.describe(
                    NaiveCall.Stage.REFUSED,
                    waits,
                    rejection.policies(),
                    rejection.retryAfter().toSeconds());
        }
        NaiveCall.Stage reached = reading ? NaiveCall.Stage.READING : NaiveCall.Stage.WAITING;
        if (ticket.isEnded()) {
            reached = NaiveCall.Stage.ENDED;
        } else if (isDecided()) {
            reached = NaiveCall.Stage.ADMITTED;
        }
        return NaiveCall.describe(reached, waits, List.of(), 0);
    }

    /** The request as one route sees it. */
    RequestView on(Placement route) {
        return new RequestView() {
            private final Caller whole = client.callerOn(route);
            private CompletableFuture<BodyProblem> read = new CompletableFuture<>();

            @Override
            public String address() {
                return client.address();
            }

            @Override
            public String valueOf(Selector selector) {
                assertThat(selector.kind() != Selector.Kind.BODY || read.isDone())
                        .as("the body has been read")
                        .isTrue();
                return whole.valueOf(selector);
            }

            @Override
            public Prompt prompt() {
                return read.isDone()
                        ? new Prompt(client.prompt(), client.prompt() / 2, client.declared())
                        : Prompt.NONE;
            }

            @Override
            public CompletableFuture<BodyProblem> readBody(BodyNeeds needs) {
                read = bodySent ? CompletableFuture.completedFuture(bodyProblem()) : new CompletableFuture<>();
                reading |= needs.live();
                if (!bodySent) {
                    reads.add(new Read(needs.live(), read));
                }
                return read;
            }

            @Override
            public CompletableFuture<?> identify() {
                return identity;
            }

            @Override
            public void onWait() {
                reading = false;
                waits++;
            }

            @Override
            public Placement placement() {
                return route;
            }

            @Override
            public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
                return ConditionMatch.EVERY_READING;
            }

            @Override
            public RequestScheduler scheduler() {
                return scheduler;
            }
        };
    }
}
