package io.github.headgate.core.model;

import static io.github.headgate.core.rate.Rules.BODY_USER;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.model.NaiveCall.Entry;
import io.github.headgate.core.model.NaiveCall.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the manual promises of a request, written down as plainly as possible. It shares no logic with the engine. Where
 * several requests may go on at one instant, it is told which did.
 */
final class NaiveGateway {

    final NaiveCounts counts = new NaiveCounts();
    List<Policy> policies;
    long limited;
    long shed;

    NaiveCall send(Scenario.Client client, Placement route) {
        NaiveCall call = new NaiveCall(client);
        counts.calls.add(call);
        enter(call, route);
        return call;
    }

    /** Also for a request that is forwarded. */
    void enter(NaiveCall call, Placement route) {
        call.route = route;
        call.policies = route.routePolicies().stream()
                .flatMap(
                        name -> policies.stream().filter(policy -> policy.name().equals(name)))
                .toList();
        call.limits = call.policies.stream()
                .flatMap(policy -> NaiveLimit.of(policy).stream())
                .filter(limit -> !(limit.isDry()
                        && limit.needsBody()
                        && call.policiesMet.contains(limit.policy().name())))
                .toList();
        call.policies.forEach(policy -> call.policiesMet.add(policy.name()));
        call.deadlines.clear();
        List<Policy> unmet = call.policies.stream()
                .filter(policy -> !policy.dryRun() && call.lacksConsumerFor(policy))
                .toList();
        if (unmet.isEmpty()) {
            call.beforeBody = call.limits.stream().anyMatch(limit -> !limit.isDry() && limit.needsBody());
            attempt(call);
        } else {
            refuseAnonymous(call, unmet);
        }
    }

    /** It pays the rate limits of its address. It neither waits for them nor reserves tokens. */
    private void refuseAnonymous(NaiveCall call, List<Policy> unmet) {
        call.beforeBody = false;
        List<Entry> tested = new ArrayList<>();
        for (NaiveLimit limit : call.limits) {
            if (limit.options() instanceof RateRule rule
                    && limit.selects(Selector.IP)
                    && isOwed(call, limit, call.limits)) {
                Charge charge = limit.countsTokens() ? new Charge(Set.of(0), null, null) : rule.charge();
                RateRule plain = new RateRule(
                        rule.selectors(), rule.windows(), rule.cost(), charge, Duration.ZERO, rule.store());
                tested.add(counts.test(call, call.route, new NaiveLimit(limit.policy(), limit.id(), plain), false));
            }
        }
        if (!refusesFor(call, tested)) {
            takeAll(call, tested);
            refuse(
                    call,
                    Set.of(Reason.NO_CONSUMER),
                    unmet.stream().map(Policy::name).toList(),
                    1000);
        }
    }

    /** A limit is paid once, but what a dry run has counted makes way for the live limit. */
    private boolean isOwed(NaiveCall call, NaiveLimit limit, List<NaiveLimit> among) {
        if (limit.isDry()
                && call.lacksConsumerFor(limit.policy())
                && !limit.isQuota()
                && !(limit.isRate() && limit.charge() == null && limit.selects(Selector.IP))) {
            return false;
        }
        List<Entry> earlier = call.entries.stream()
                .filter(entry -> limit.isPermit()
                        ? entry.key.equals(limit.keyOf(call.client, call.route)) && !entry.closed
                        : entry.limit.id().equals(limit.id()))
                .toList();
        boolean live = among.stream().anyMatch(other -> other.id().equals(limit.id()) && !other.isDry());
        if (live && earlier.stream().allMatch(entry -> entry.limit.isDry())) {
            earlier.forEach(entry -> forget(call, entry));
            return true;
        }
        return earlier.isEmpty();
    }

    private void forget(NaiveCall call, Entry entry) {
        if (entry.open) {
            counts.settle(entry, 0);
        }
        call.entries.remove(entry);
    }

    private void attempt(NaiveCall call) {
        List<NaiveLimit> owed = call.limits.stream()
                .filter(limit -> !(limit.isDry() && limit.needsBody()))
                .filter(limit -> !(call.beforeBody && (limit.isPermit() || limit.selects(BODY_USER))))
                .filter(limit -> isOwed(call, limit, call.limits))
                .toList();
        List<Entry> tested = owed.stream()
                .map(limit -> counts.test(call, call.route, limit, !call.beforeBody))
                .toList();
        List<Entry> live = tested.stream().filter(entry -> !entry.limit.isDry()).toList();
        if (refusesFor(call, tested) || waitsForPlace(call, live)) {
            return;
        }
        if (call.beforeBody) {
            take(call, live, entry -> entry.limit.isPlace() || entry.limit.isPlainRate());
            stopWaiting(call);
            call.stage = Stage.READING;
            if (call.bodySent) {
                onBody(call);
            }
        } else if (!waitsForTurn(call, live) && !lacksPermit(call, live)) {
            takeAll(call, tested);
            admit(call);
        }
    }

    private boolean refusesFor(NaiveCall call, List<Entry> tested) {
        List<Entry> all = tested.stream()
                .filter(entry -> entry.refusal != null && !entry.limit.isDry() && !entry.limit.isPermit())
                .toList();
        // Until its prompt is known, a budget of tokens refuses no request by itself.
        if (all.stream().allMatch(entry -> call.beforeBody && entry.limit.isRate() && entry.limit.countsTokens())) {
            return false;
        }
        List<Entry> tooLarge =
                all.stream().filter(entry -> entry.refusal == Reason.NEVER_FITS).toList();
        refuse(call, tooLarge.isEmpty() ? all : tooLarge);
        return true;
    }

    private boolean waitsForPlace(NaiveCall call, List<Entry> live) {
        Optional<Entry> full = live.stream()
                .filter(entry -> entry.waits && entry.limit.isPlace())
                .findFirst();
        full.ifPresent(place -> await(call, place));
        return full.isPresent();
    }

    private boolean waitsForTurn(NaiveCall call, List<Entry> live) {
        Entry turn = live.stream()
                .filter(entry -> entry.waits && entry.limit.isRate())
                .max(Comparator.comparingLong(entry -> entry.due))
                .orElse(null);
        if (turn != null) {
            List<Entry> kept = take(
                    call,
                    live,
                    entry -> entry.limit.isPlace()
                            || (entry.limit.isRate() && (turn.limit.isCommon() || !entry.limit.isCommon())));
            turn.notBefore = kept.stream()
                    .filter(entry -> !entry.equals(turn))
                    .mapToLong(entry -> entry.due)
                    .max()
                    .orElse(0);
            await(call, turn);
        }
        return turn != null;
    }

    private boolean lacksPermit(NaiveCall call, List<Entry> live) {
        Entry full = live.stream()
                .filter(entry -> entry.limit.isPermit() && (entry.waits || entry.refusal != null))
                .findFirst()
                .orElse(null);
        if (full != null && full.waits) {
            take(call, live, entry -> entry.limit.isPlace() || (entry.limit.isRate() && entry.limit.maxWait() > 0));
            await(call, full);
        } else if (full != null) {
            refuse(call, List.of(full));
        }
        return full != null;
    }

    private List<Entry> take(NaiveCall call, List<Entry> tested, Predicate<Entry> wanted) {
        List<Entry> taken = tested.stream().filter(wanted).toList();
        taken.forEach(counts::take);
        call.entries.addAll(taken);
        return taken;
    }

    /** A dry run that refuses spends only its quotas. A quota's name is paid once. */
    private void takeAll(NaiveCall call, List<Entry> tested) {
        call.entries.addAll(tested);
        Set<String> paid = new HashSet<>();
        for (Entry entry : tested.stream()
                .sorted(Comparator.comparing(each -> each.limit.isDry()))
                .toList()) {
            if (entry.limit.isQuota()
                    ? paid.add(entry.limit.id())
                    : !(entry.limit.isDry() && call.isRefusedBy(entry.limit.policy()))) {
                counts.take(entry);
            }
        }
    }

    private void await(NaiveCall call, Entry entry) {
        stopWaiting(call);
        counts.waiting.add(call);
        call.deadlines.putIfAbsent(entry.limit.id(), counts.now + entry.limit.maxWait());
        call.awaited = entry;
        call.stage = Stage.WAITING;
        call.waits++;
    }

    private void stopWaiting(NaiveCall call) {
        counts.waiting.remove(call);
    }

    /** The engine has let a request go on that was reading or waiting, and this is what has become of it there. */
    void resume(NaiveCall call, String outcome) {
        if (call.stage == Stage.READING) {
            assertThat(call.bodySent).as("the body has come").isTrue();
            onBody(call);
            return;
        }
        assertThat(call.stage).isEqualTo(Stage.WAITING);
        Entry awaited = call.awaited;
        boolean timeIsUp = !awaited.limit.isRate() && counts.now >= call.deadlines.get(awaited.limit.id());
        if (timeIsUp
                && outcome.equals(NaiveCall.describe(
                        Stage.REFUSED,
                        call.waits,
                        List.of(awaited.limit.policy().name()),
                        1))) {
            awaited.refusal = awaited.limit.isPermit() ? Reason.SHED : Reason.OVER_IN_FLIGHT;
            refuse(call, List.of(awaited));
            return;
        }
        if (awaited.limit.isRate()) {
            assertThat(counts.nextEventOf(call)).as("its turn").isLessThanOrEqualTo(counts.now);
        }
        attempt(call);
    }

    private void onBody(NaiveCall call) {
        if (call.client.badBody()) {
            Stream<NaiveLimit> readers = call.limits.stream().filter(limit -> !limit.isDry() && limit.needsBody());
            refuse(
                    call,
                    Set.of(Reason.BAD_BODY),
                    readers.map(limit -> limit.policy().name()).distinct().toList(),
                    1000);
        } else {
            call.beforeBody = false;
            call.deadlines.clear();
            attempt(call);
        }
    }

    private void admit(NaiveCall call) {
        stopWaiting(call);
        call.stage = Stage.ADMITTED;
        call.entries.forEach(entry -> entry.admitted = true);
        List<NaiveLimit> readers = call.limits.stream()
                .filter(limit -> limit.isDry() && limit.needsBody())
                .toList();
        if (!readers.isEmpty()) {
            NaiveCall.Watch watch = new NaiveCall.Watch(call.route, readers, new Entry(null, null));
            if (call.bodySent) {
                judge(call, watch);
            } else {
                call.watches.add(watch);
            }
        }
    }

    /** The body has passed the dry runs that were watching for it. */
    void judge(NaiveCall call, NaiveCall.Watch watch) {
        List<Entry> tested = watch.limits().stream()
                .filter(limit -> call.client.badBody() || isOwed(call, limit, watch.limits()))
                .map(limit -> counts.test(call, watch.route(), limit, true))
                .toList();
        for (Entry entry : tested) {
            entry.admitted = true;
            entry.tried = watch.progress().tried;
            entry.served = watch.progress().served;
            entry.refusal = call.client.badBody() ? Reason.BAD_BODY : entry.refusal;
        }
        if (call.client.badBody()) {
            call.entries.addAll(tested);
        } else {
            takeAll(call, tested);
        }
        for (Entry entry : List.copyOf(call.entries)) {
            boolean watched = watch.limits().stream()
                    .anyMatch(limit ->
                            limit.policy().name().equals(entry.limit.policy().name()));
            boolean stays = entry.limit.isQuota() || (call.client.badBody() && entry.limit.isPlainRate());
            if (entry.open && watched && call.isRefusedBy(entry.limit.policy()) && !stays) {
                forget(call, entry);
            }
        }
        if (call.stage == Stage.REFUSED || call.stage == Stage.ENDED) {
            reach(call, Milestone.END);
        }
    }

    void onTry(NaiveCall call) {
        progressOf(call).forEach(entry -> entry.tried = true);
    }

    void onServed(NaiveCall call) {
        call.status = call.client.status();
        progressOf(call).forEach(entry -> entry.served = true);
    }

    private static Stream<Entry> progressOf(NaiveCall call) {
        return Stream.concat(call.entries.stream(), call.watches.stream().map(NaiveCall.Watch::progress));
    }

    private void refuse(NaiveCall call, List<Entry> violators) {
        Policy first = violators.get(0).limit.policy();
        refuse(
                call,
                violators.stream()
                        .filter(entry -> entry.limit.policy().equals(first))
                        .map(entry -> entry.refusal)
                        .collect(Collectors.toSet()),
                violators.stream()
                        .map(entry -> entry.limit.policy().name())
                        .distinct()
                        .toList(),
                violators.stream().mapToLong(entry -> entry.retry).max().orElseThrow());
    }

    private void refuse(NaiveCall call, Set<Reason> reasons, List<String> violated, long retryMillis) {
        call.reasons = reasons;
        call.violated = violated;
        call.retrySeconds = (retryMillis + 999) / 1000;
        shed += reasons.contains(Reason.SHED) ? 1 : 0;
        limited += reasons.contains(Reason.SHED) ? 0 : 1;
        reach(call, Milestone.END);
        stopWaiting(call);
        call.stage = Stage.REFUSED;
    }

    void end(NaiveCall call) {
        if (call.stage != Stage.REFUSED) {
            shed += call.stage == Stage.WAITING && call.awaited.limit.isPermit() ? 1 : 0;
            reach(call, Milestone.END);
            stopWaiting(call);
            call.stage = Stage.ENDED;
        }
    }

    void reach(NaiveCall call, Milestone milestone) {
        for (Entry entry : call.entries) {
            if (entry.open && entry.limit.endsAt().compareTo(milestone) <= 0) {
                counts.settle(entry, isPaid(call, entry) ? costOf(call, entry) : 0);
            }
        }
    }

    private static boolean isPaid(NaiveCall call, Entry entry) {
        if (!entry.limit.isRate() || entry.limit.countsTokens()) {
            return entry.served;
        }
        if (call.reasons.isEmpty() || call.reasons.contains(Reason.BAD_BODY)) {
            return entry.admitted || call.stage == Stage.READING;
        }
        return entry.tried || (call.reasons.contains(Reason.NO_CONSUMER) && entry.limit.selects(Selector.IP));
    }

    private static long costOf(NaiveCall call, Entry entry) {
        Charge charge = entry.limit.charge();
        if (charge == null) {
            return entry.amount;
        }
        if (charge.price() != null) {
            return call.client.prompt() + call.client.output();
        }
        boolean unauthorized = call.reasons.contains(Reason.NO_CONSUMER) && !entry.tried;
        int status = unauthorized ? 401 : call.status;
        if (!charge.statuses().isEmpty() && !charge.statuses().contains(status)) {
            return 0;
        }
        return charge.costHeader() == null || unauthorized || status == 0 ? entry.limit.cost() : call.client.cost();
    }
}
