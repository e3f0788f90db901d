package io.github.headgate.internal.endpoint.steering;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.endpoint.lookup.DescribedRequest;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.lookup.RequestExplainer;
import io.github.headgate.internal.endpoint.lookup.RequestLocator;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import io.github.headgate.internal.generation.CallerStanding;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.usage.UsageReport;
import java.math.BigDecimal;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Adds to a key's limit in the present period of a quota, or takes from it. */
record Credits(RequestExplainer explainer, AuditLog audit, Clock clock) {

    private static final List<String> FIELDS =
            List.of("consumer", "key", "quota", "amount", "reason", "id", Answers.PREVIEW);

    /** A key's count, with what the operator should know of it. */
    private record Found(
            QuotaCheck check, boolean knowsLimit, @Nullable String warning) {}

    Map<String, Object> act(String operator, Fields fields) {
        fields.allowOnly("credit", FIELDS);
        QuotaOptions quota = quotaIn(fields);
        Unit unit = quota.unit();
        Long amount = fields.read(
                "amount",
                unit.form() + " other than 0, of at most " + (unit == Unit.MONEY ? "ten million" : "10^15"),
                text -> {
                    long number = unit.exactly(new BigDecimal(text));
                    return number != 0 && number >= -QuotaOptions.MAX_LIMIT && number <= QuotaOptions.MAX_LIMIT
                            ? Long.valueOf(number)
                            : null;
                });
        String id = fields.read(
                "id", "plain text of at most 200 characters", text -> text.matches("\\P{Cntrl}{1,200}") ? text : null);
        String reason = OverrideWriter.reasonIn(fields);
        if (amount == null || reason.isEmpty()) {
            throw new BadRequestException("Give an amount and a reason, for whoever finds the credit later");
        }
        Found found = find(quota, fields);
        QuotaCheck check = read(found.check());
        String what =
                (amount > 0 ? "credited " + unit.shown(amount) + " to " : "took back " + unit.shown(-amount) + " from ")
                        + check.terms().key().shown() + " in quota " + quota.name();
        if (Answers.isPreview(fields)) {
            return Answers.warned(
                    Answers.preview("The limit of " + check.terms().key().shown() + " in quota " + quota.name()
                            + (found.knowsLimit()
                                    ? " goes from " + unit.shown(check.limit()) + " to "
                                            + unit.shown(Math.max(0, check.limit() + amount))
                                    : " changes by " + unit.shown(amount))
                            + (check.period().isEndless()
                                    ? "."
                                    : " until " + check.period().shownEnd() + ".")),
                    found.warning());
        }
        String given = Objects.requireNonNullElseGet(id, () -> UUID.randomUUID().toString());
        boolean added = give(check.quota(), check.terms(), check.period(), amount, given, operator, reason);
        check.onAnswer(check.quota().store().read(check.terms()).join(), 0);
        Map<String, Object> more =
                new HashMap<>(Map.of("id", given, "key", check.terms().key().shown()));
        if (found.knowsLimit()) {
            more.putAll(Map.of("limit", unit.shown(check.limit()), "remaining", unit.shown(check.remaining())));
        }
        return Answers.warned(
                added
                        ? Answers.done(audit.record("", operator, what, reason), more)
                        : Answers.nothingChanged("this key has had a credit with this id already", more),
                found.warning());
    }

    /** Tells whether the id was new. */
    boolean give(
            ActiveQuota quota,
            QuotaTerms terms,
            Period period,
            long amount,
            String id,
            String operator,
            String reason) {
        try {
            return explainer
                    .generations()
                    .planServices()
                    .stores()
                    .credit(
                            terms,
                            period,
                            new UsageReport.GivenCredit(
                                    id,
                                    quota.options().unit().shown(amount),
                                    clock.instant().toString(),
                                    operator,
                                    reason));
        } catch (IllegalStateException | CompletionException failure) {
            throw new ResponseStatusException(
                    HttpStatus.SERVICE_UNAVAILABLE,
                    "The credit may not have been saved. With its id, " + id + ", it is safe to send again. "
                            + failure.getMessage());
        }
    }

    private static QuotaCheck read(QuotaCheck check) {
        check.onAnswer(check.quota().store().read(check.terms()).join(), 0);
        return check;
    }

    private QuotaOptions quotaIn(Fields fields) {
        Map<String, QuotaOptions> quotas =
                explainer.generations().current().settings().quotas();
        String name = Objects.requireNonNullElse(fields.text("quota"), "");
        return quotas.values().stream()
                .filter(quota -> quota.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new BadRequestException(
                        "Give the name of a quota. " + SpellingSuggestions.suggest(name, quotas.keySet())));
    }

    /** A consumer's own zone, anchor and plan hold for a period that the credit opens. */
    private Found find(QuotaOptions quota, Fields fields) {
        if (fields.has("consumer") == fields.has("key")) {
            throw new BadRequestException("Give either a consumer, or the key as the usage report shows it");
        }
        String name = Objects.requireNonNull(fields.text(fields.has("key") ? "key" : "consumer"));
        ClientActions.refuseApiKey(explainer.generations(), name);
        boolean byConsumer = !quota.selectors().isEmpty()
                && quota.selectors().stream()
                        .allMatch(selector -> selector.kind().namesConsumer());
        if (fields.has("consumer") && !byConsumer) {
            throw new BadRequestException(
                    "This quota does not count by consumer alone, so give the key as the usage report shows it");
        }
        List<QuotaCheck.Member> anywhere = membersOf(quota, explainer.generations().policies().stream());
        QuotaKey key = QuotaKey.ofShown(quota.selectors(), name);
        String consumer = fields.has("consumer") ? name : key.consumerUnder(quota.selectors());
        if (byConsumer && consumer != null) {
            HttpRequestView request =
                    explainer.locator().locate(DescribedRequest.of(Fields.of("consumer", consumer))).places().stream()
                            .map(RequestLocator.Located::request)
                            .reduce((unrouted, routed) -> routed)
                            .orElseThrow();
            Generation generation = explainer.generations().current();
            List<QuotaCheck.Member> own = membersOf(quota, CallerStanding.policiesOf(request, generation).stream());
            QuotaCheck check = new QuotaCheck(own.isEmpty() ? anywhere : own, 1, request);
            if (fields.has("consumer") || check.terms().key().id().equals(key.id())) {
                boolean known = request.consumer().result() == FoundConsumer.Result.KNOWN
                        || read(check).used() > 0;
                if (!known
                        && fields.has("consumer")
                        && generation.consumers().directory() != null
                        && Selector.anyIs(Selector.Kind.GROUP, quota.selectors())) {
                    throw new BadRequestException(
                            "This quota counts by group, and the directory has not told this instance the group of that consumer. Give the group's name as key");
                }
                return new Found(
                        check,
                        !own.isEmpty() || anywhere.size() == 1,
                        known ? null : "This instance knows no consumer of this name, and it has used nothing.");
            }
        }
        QuotaCheck check = new QuotaCheck(anywhere, 1, () -> "");
        check.countUnder(key);
        return new Found(
                check,
                anywhere.size() == 1,
                read(check).used() > 0 ? null : "This key has used nothing in the present period.");
    }

    private static List<QuotaCheck.Member> membersOf(QuotaOptions quota, Stream<ActivePolicy> policies) {
        return policies.flatMap(policy -> policy.quotaMembers(false))
                .filter(member -> member.quota().options().name().equals(quota.name()))
                .toList();
    }
}
