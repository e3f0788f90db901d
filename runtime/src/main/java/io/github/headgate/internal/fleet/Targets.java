package io.github.headgate.internal.fleet;

import io.github.headgate.core.internal.override.Target;
import io.github.headgate.internal.identity.IpAddresses;
import org.jspecify.annotations.Nullable;

/** Writes and reads the target of an override, as a field's name and its value. */
public final class Targets {

    private Targets() {}

    public static String fieldOf(Target target) {
        if (target instanceof Target.Network) {
            return "address";
        }
        return target instanceof Target.ConsumerName ? "consumer" : "policy";
    }

    public static String textOf(Target target) {
        if (target instanceof Target.Network network) {
            return IpAddresses.text(network);
        }
        return target instanceof Target.ConsumerName consumer ? consumer.name() : ((Target.PolicyName) target).name();
    }

    public static @Nullable Target parse(String field, String text) {
        return switch (field) {
            case "address" -> IpAddresses.network(text, 128);
            case "consumer" -> new Target.ConsumerName(text);
            case "policy" -> new Target.PolicyName(text);
            default -> null;
        };
    }
}
