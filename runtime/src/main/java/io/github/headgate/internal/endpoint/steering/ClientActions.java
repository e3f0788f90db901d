package io.github.headgate.internal.endpoint.steering;

import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.Target;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.core.internal.signal.Figures;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import io.github.headgate.internal.endpoint.view.Phrases;
import io.github.headgate.internal.fleet.Targets;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.identity.Identity;
import io.github.headgate.internal.identity.IpAddresses;
import java.math.BigInteger;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Bans and boosts, of an address, a range or a consumer. */
record ClientActions(Generations generations, OverrideWriter writer) {

    private static final Duration LONGEST = Duration.ofDays(30);
    private static final int LONGEST_NAME = 256;

    /** With a wildcard, as a span or as a list, such as {@code 192.0.2.*}. */
    private static final Pattern LIKE_ADDRESSES =
            Pattern.compile("(?i)(?=.*[*x,\\s-])(\\d{1,3}\\.[\\d.*x/,\\s-]+|[\\da-f]{1,4}:[\\da-f:]*\\*)");

    private static final List<String> OF_A_BAN = List.of("address", "consumer", "duration", "reason", Answers.PREVIEW);
    private static final List<String> OF_A_BOOST =
            List.of("address", "consumer", "factor", "duration", "reason", Answers.PREVIEW);

    /** @param from the operator's own address */
    Map<String, Object> act(OperatorOverride.Kind kind, String operator, InetAddress from, Fields fields) {
        boolean ban = kind == OperatorOverride.Kind.BAN;
        fields.allowOnly(kind.label(), ban ? OF_A_BAN : OF_A_BOOST);
        OperatorOverride.Id id = new OperatorOverride.Id(kind, targetIn(fields, ban));
        Duration time = OverrideWriter.durationIn(fields, LONGEST, "30d");
        if (time == null) {
            throw new BadRequestException("Give a duration, such as 1h; 0s ends the " + kind.label());
        }
        String reason = OverrideWriter.reasonIn(fields);
        Double factor = fields.read(
                "factor",
                "a number " + ConsumerSettings.SCALES,
                text -> ConsumerSettings.isScale(Double.parseDouble(text)) ? Double.valueOf(text) : null);
        if (!time.isZero() && reason.isEmpty()) {
            throw new BadRequestException("Give a reason, for whoever finds the " + kind.label() + " later");
        }
        if (!time.isZero() && !ban && factor == null) {
            throw new BadRequestException("Give a factor, such as 2 for twice the client's limits");
        }
        boolean fleet = generations.fleet() != null;
        if (time.isZero() && writer.inForce(id) == null) {
            return Answers.nothingChanged(whyNotInForce(id), Map.of("seconds", 0));
        }
        String warning = ban
                        && !time.isZero()
                        && id.target() instanceof Target.Network range
                        && range.contains(Target.Network.of(from))
                ? "This includes your own address, " + IpAddresses.text(Target.Network.of(from))
                        + ": every route refuses you and whoever shares it, and only the actuator stays open."
                : null;
        if (Answers.isPreview(fields)) {
            return Answers.warned(
                    Answers.preview(effectOf(id, Objects.requireNonNullElse(factor, 1.0), time) + ", "
                            + writer.reach(fleet) + "." + whoIs(id.target())),
                    warning);
        }
        return Answers.warned(
                writer.write(id, Objects.requireNonNullElse(factor, 1.0), operator, reason, fleet, time), warning);
    }

    private Target targetIn(Fields fields, boolean ban) {
        if (fields.has("address") == fields.has("consumer")) {
            throw new BadRequestException("Give either an address or a consumer");
        }
        int keyPrefix = generations.current().settings().client().ipv6Prefix();
        Target.Network network = fields.read(
                "address",
                "an IP address or a CIDR range, such as 192.0.2.7 or 192.0.2.0/24",
                text -> IpAddresses.network(text, keyPrefix));
        if (network != null) {
            // The addresses of one IPv6 client share their budgets, so a boost cannot be for some of them.
            return !ban && network.ipv6() && network.prefix() > keyPrefix ? network.widenedTo(keyPrefix) : network;
        }
        String name = Objects.requireNonNull(fields.read(
                "consumer",
                "a name of at most " + LONGEST_NAME + " characters",
                text -> text.length() <= LONGEST_NAME ? text : null));
        refuseApiKey(generations, name);
        if (LIKE_ADDRESSES.matcher(name).matches()) {
            throw new BadRequestException(
                    "That looks like addresses, and not like a consumer. Give one address, or a CIDR range such as 192.0.2.0/24");
        }
        return new Target.ConsumerName(name);
    }

    static void refuseApiKey(Generations generations, String name) {
        String owner = generations.current().settings().apiKeyOwners().get(Sha256.hex(name));
        if (owner != null && !owner.equals(name)) {
            throw new BadRequestException(
                    "That is an API key, which must not be stored. Give its consumer's name, " + owner);
        }
    }

    private String whyNotInForce(OperatorOverride.Id id) {
        List<String> overlapping = generations.state().overrides().inForce().stream()
                .filter(other -> other.id().kind() == id.kind()
                        && other.id().target() instanceof Target.Network range
                        && id.target() instanceof Target.Network asked
                        && (range.contains(asked) || asked.contains(range)))
                .limit(10)
                .map(other -> Targets.textOf(other.id().target()))
                .toList();
        return "there is no " + id.kind().label() + " of exactly this " + Targets.fieldOf(id.target())
                + (overlapping.isEmpty() ? "" : ", but there is of " + Phrases.list(overlapping));
    }

    private static String effectOf(OperatorOverride.Id id, double factor, Duration time) {
        String who = Targets.textOf(id.target());
        if (time.isZero()) {
            return "The " + id.kind().label() + " of " + who + " ends";
        }
        return id.kind() == OperatorOverride.Kind.BAN
                ? "Every request from " + who + " gets 403 for " + Phrases.time(time) + ", on every route"
                : "The rate limits and in-flight limits of " + who + " are multiplied by " + Figures.rounded(factor)
                        + " for " + Phrases.time(time) + ", but not its quotas";
    }

    private String whoIs(Target target) {
        if (target instanceof Target.Network range) {
            int free = (range.ipv6() ? generations.current().settings().client().ipv6Prefix() : Integer.SIZE)
                    - range.prefix();
            if (free <= 0) {
                return "";
            }
            Set<String> seen = seenLatelyIn(range);
            return String.format(Locale.ROOT, " The range holds %,d clients.", BigInteger.TWO.pow(free))
                    + (seen.isEmpty() ? "" : " Among the busiest lately: " + Phrases.list(seen) + ".");
        }
        return generations
                                .current()
                                .consumers()
                                .describe(Identity.named(Targets.textOf(target)))
                                .name()
                        == null
                ? " Neither the configuration nor the directory has this consumer, so only a login of exactly that name is affected."
                : "";
    }

    private Set<String> seenLatelyIn(Target.Network range) {
        return generations.policies().stream()
                .flatMap(policy -> policy.keys().sampledNames())
                .flatMap(key -> Stream.of(key.split("\\|", -1)))
                .filter(part -> {
                    Target.Network client = IpAddresses.network(part, 128);
                    return client != null && range.contains(client);
                })
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
