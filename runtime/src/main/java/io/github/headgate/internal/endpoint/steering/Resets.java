package io.github.headgate.internal.endpoint.steering;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.RefusedKey;
import io.github.headgate.core.internal.override.Refill;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.rate.ActiveRule;
import io.github.headgate.core.internal.rate.KeyInspector;
import io.github.headgate.core.internal.table.NamedWindow;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.endpoint.lookup.DescribedRequest;
import io.github.headgate.internal.endpoint.lookup.Explanation;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.lookup.RefusalReport;
import io.github.headgate.internal.endpoint.lookup.RequestExplainer;
import io.github.headgate.internal.endpoint.lookup.RequestLocator;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import io.github.headgate.internal.endpoint.view.Phrases;
import io.github.headgate.internal.logging.RecentRefusals;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Refills a client's keys under a policy, and keeps what it took for a while, so that a reset can be undone. */
final class Resets {

    private static final Duration UNDONE_WITHIN = Duration.ofHours(1);
    private static final int MOST_KEPT = 1000;
    private static final List<String> FIELDS = Stream.concat(
                    DescribedRequest.FIELDS.stream(),
                    Stream.of("key", "refusal", "limit", "undo", "reason", Answers.PREVIEW))
            .toList();

    private record Chosen(KeyInspector rules, List<ActiveQuota> quotas) {}

    private record Done(String policy, List<Refill> refills) {}

    private final RequestExplainer explainer;
    private final RecentRefusals refusals;
    private final Credits credits;
    private final AuditLog audit;
    private final Cache<String, Done> undoable;

    Resets(RequestExplainer explainer, RecentRefusals refusals, Credits credits, AuditLog audit, Ticker ticker) {
        this.refusals = refusals;
        this.explainer = explainer;
        this.credits = credits;
        this.audit = audit;
        this.undoable = Caffeine.newBuilder()
                .maximumSize(MOST_KEPT)
                .expireAfterWrite(UNDONE_WITHIN)
                .ticker(ticker::read)
                .build();
    }

    Map<String, Object> act(ActivePolicy policy, String operator, Fields fields) {
        fields.allowOnly("reset", FIELDS);
        boolean describes = DescribedRequest.FIELDS.stream().anyMatch(fields::has);
        if (Stream.of(describes, fields.has("key"), fields.has("refusal"), fields.has("undo"))
                        .filter(given -> given)
                        .count()
                != 1) {
            throw new BadRequestException(
                    "Give either the key as the policy shows it, the id of a refusal, or what explain takes, such as an address or a consumer");
        }
        try {
            String undo = fields.text("undo");
            return undo == null ? reset(policy, operator, fields) : undo(policy.name(), operator, undo, fields);
        } catch (CompletionException unreachable) {
            audit.record(policy.name(), operator, "could not reset a key, because Redis did not answer", "");
            throw new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE, "Redis did not answer");
        }
    }

    private Map<String, Object> reset(ActivePolicy policy, String operator, Fields fields) {
        String name = policy.name();
        String key = fields.text("key");
        RecentRefusals.Cause refusal = refusalIn(fields, name);
        DescribedRequest described = key == null && refusal == null ? explainer.describe(fields) : null;
        String reason = OverrideWriter.reasonIn(fields);
        Chosen limits = choose(
                policy, refusal == null ? fields.text("limit") : refusal.key().limit());
        QuotaRefill.Giver giver = giverFor(operator, "reset", reason);
        List<Refill> refills = refusal != null
                ? refillsOf(limits, refusal, giver)
                : described == null
                        ? refillsOf(limits, Objects.requireNonNull(key), giver)
                        : refillsOf(limits, described, giver);
        if (Answers.isPreview(fields) && !refills.isEmpty()) {
            return Answers.preview("Under " + name + ", " + keysOf(refills) + " has its whole limit again."
                    + (limits.quotas().isEmpty()
                            ? ""
                            : " What it has used of a quota stays in the usage report, and is credited."));
        }
        List<Refill> held = refills.stream().filter(Refill::reset).toList();
        Map<String, Object> more = new HashMap<>(Map.of("reset", held.size()));
        Explanation.Outcome after =
                described == null ? null : explainer.explain(described).outcome();
        if (after != null && after.refused()) {
            more.put("warning", after.sentence());
        }
        if (held.isEmpty()) {
            return Answers.nothingChanged(
                    refusal == null ? whyNotHeld(policy, described == null) : "its key has its whole limit by now",
                    more);
        }
        String id = UUID.randomUUID().toString();
        undoable.put(id, new Done(name, held));
        more.put("undo", id);
        return Answers.done(audit.record(name, operator, "reset key " + keysOf(held), reason), more);
    }

    private RecentRefusals.@Nullable Cause refusalIn(Fields fields, String policy) {
        String id = RefusalReport.idIn(fields, "refusal");
        return id == null
                ? null
                : refusals.find(id)
                        .map(RecentRefusals.Refused::cause)
                        .filter(cause -> cause.policy().equals(policy) && RefusalReport.isResettable(cause))
                        .orElseThrow(() -> new BadRequestException(
                                "This instance knows no refusal of that id by a rate limit or a quota of this policy"));
    }

    private static List<Refill> refillsOf(Chosen limits, RecentRefusals.Cause refusal, QuotaRefill.Giver giver) {
        RefusedKey key = refusal.key();
        return key.ofRate() != null
                ? limits.rules().refillsOf(key.ofRate(), refusal.address())
                : limits.quotas().stream()
                        .<Refill>map(
                                quota -> new QuotaRefill(quota, quota.termsOf(key.key()), refusal.address(), giver))
                        .toList();
    }

    private QuotaRefill.Giver giverFor(String operator, String act, String reason) {
        return (quota, terms, period, amount) -> credits.give(
                quota,
                terms,
                period,
                amount,
                UUID.randomUUID().toString(),
                operator,
                reason.isEmpty() ? act : act + ": " + reason);
    }

    private static String keysOf(List<Refill> refills) {
        return Phrases.list(refills.stream().map(Refill::key).distinct().toList());
    }

    /** A name that no key has may be a credential pasted by mistake, so it is not repeated. */
    private static String whyNotHeld(ActivePolicy policy, boolean byName) {
        List<String> selectors = policy.options()
                .keyedLimits()
                .flatMap(limit -> limit.selectors().stream())
                .map(Selector::label)
                .distinct()
                .toList();
        if (policy.options().rateLimits().isEmpty() && policy.quotas().isEmpty()) {
            return "the policy has no rate limits or quotas";
        }
        if (byName) {
            return "no key of that name is short of its whole limit, among those that the policy shows. Describe the request instead, as for explain";
        }
        return selectors.isEmpty()
                ? "the policy has one budget for all clients. Reset it by its key, *"
                : "this client's keys have their whole limit. The policy counts by " + String.join(", ", selectors);
    }

    /** @param name that of a quota or of any window of a rate limit; null for all */
    private static Chosen choose(ActivePolicy policy, @Nullable String name) {
        Set<String> names = new TreeSet<>();
        Predicate<String> wanted = each -> {
            names.add(each);
            return name == null || name.equalsIgnoreCase(each);
        };
        KeyInspector all = policy.keys();
        List<ActiveRule> rules = all.rules().stream()
                .filter(rule -> rule.windows().stream().map(NamedWindow::name).anyMatch(wanted))
                .toList();
        List<ActiveQuota> quotas = policy.quotas().stream()
                .filter(quota -> wanted.test(quota.options().name()))
                .toList();
        if (name != null && rules.isEmpty() && quotas.isEmpty()) {
            throw new BadRequestException("The policy has no such limit. " + SpellingSuggestions.suggest(name, names));
        }
        return new Chosen(new KeyInspector(rules, all.ticker(), all.reveal()), quotas);
    }

    private static List<Refill> refillsOf(Chosen limits, String key, QuotaRefill.Giver giver) {
        return Stream.concat(
                        limits.rules().refillsOf(key).stream(),
                        limits.quotas().stream().map(quota -> new QuotaRefill(quota, quota.termsOf(key), key, giver)))
                .distinct()
                .toList();
    }

    /** A budget that all clients of a route share is reset only where that route or method is named. */
    private List<Refill> refillsOf(Chosen limits, DescribedRequest described, QuotaRefill.Giver giver) {
        boolean sharedToo = described.route() != null || (described.method() != null && described.target() == null);
        Predicate<List<Selector>> wanted =
                selectors -> sharedToo ? !selectors.isEmpty() : !Selector.areCommon(selectors);
        Set<Refill> refills = new LinkedHashSet<>();
        RequestLocator.Result located = explainer.locator().locate(described);
        Optional.ofNullable(located.beforeLogin())
                .ifPresent(place -> refills.addAll(limits.rules().refillsOf(place.request(), wanted)));
        for (RequestLocator.Located place : located.places()) {
            refills.addAll(limits.rules().refillsOf(place.request(), wanted));
            limits.quotas().stream()
                    .filter(quota -> wanted.test(quota.options().selectors()))
                    .forEach(quota -> refills.add(new QuotaRefill(
                            quota,
                            quota.termsOf(place.request()),
                            place.request().address(),
                            giver)));
        }
        return List.copyOf(refills);
    }

    private Map<String, Object> undo(String policy, String operator, String id, Fields fields) {
        Done done = undoable.getIfPresent(id);
        if (done != null && done.policy.equals(policy) && Answers.isPreview(fields)) {
            return Answers.preview("Under " + policy + ", " + keysOf(done.refills)
                    + " owes again what it had spent before the reset.");
        }
        if (done == null || !done.policy.equals(policy) || !undoable.asMap().remove(id, done)) {
            return Answers.nothingChanged(
                    "a reset can be undone once, within an hour, on the instance that made it", Map.of("reset", 0));
        }
        for (Refill refill : done.refills) {
            if (refill instanceof QuotaRefill credited) {
                credited.giveBy(giverFor(operator, "undo of a reset", OverrideWriter.reasonIn(fields)));
            }
            refill.undo();
        }
        return Answers.done(
                audit.record(
                        policy,
                        operator,
                        "undid the reset of key " + keysOf(done.refills),
                        OverrideWriter.reasonIn(fields)),
                Map.of("reset", 0));
    }
}
