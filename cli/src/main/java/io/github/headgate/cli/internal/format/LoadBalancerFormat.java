package io.github.headgate.cli.internal.format;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The access log of an AWS Application Load Balancer, and of a classic one, which lacks the first and the last fields. */
record LoadBalancerFormat(LogOptions options) implements LineFormat {

    private static final String TIME = "(\\d{4}-\\d\\d-\\d\\dT\\S++)";

    /** The type, the time of the response, the balancer, the client, the target, three durations, two statuses and two sizes. */
    private static final Pattern LINE = Pattern.compile(
            "(?:[a-z\\d]++ )?" + TIME + " \\S++ (\\S+):\\d++ \\S++ \\S++ \\S++ \\S++ (\\S++) \\S++ \\d++ \\d++ "
                    + CommonFormat.QUOTED + "\" " + CommonFormat.QUOTED + "\""
                    // Two fields on TLS, the target group, three quoted ones, the rule, and when the request arrived.
                    + "(?: \\S++ \\S++ \\S++ \"[^\"]*+\" \"[^\"]*+\" \"[^\"]*+\" \\S++ " + TIME + ")?");

    @Override
    public @Nullable RawLine read(String line) {
        Matcher found = LINE.matcher(line);
        if (!found.lookingAt()) {
            return null;
        }
        RawLine raw = new RawLine(options);
        raw.set(Field.TIME, Objects.requireNonNullElse(found.group(6), found.group(1)));
        raw.set(Field.ADDRESS, found.group(2));
        raw.set(Field.STATUS, found.group(3));
        raw.set(Field.PATH, found.group(4));
        raw.setHeader("user-agent", found.group(5));
        return raw;
    }

    @Override
    public String description() {
        return "the format of AWS load balancers";
    }
}
