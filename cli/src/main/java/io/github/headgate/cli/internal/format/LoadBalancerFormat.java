package io.github.headgate.cli.internal.format;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The access log of an AWS Application Load Balancer, and of a classic one, which lacks the first and the last fields. */
record LoadBalancerFormat(LogOptions options) implements LineFormat {

    private static final Set<String> TYPES = Set.of("http", "https", "h2", "grpcs", "ws", "wss");

    @Override
    public @Nullable RawLine read(String line) {
        Words words = new Words(line, 0);
        String first = words.next();
        String responseTime = TYPES.contains(first) ? words.next() : first;
        words.skip(1); // The balancer.
        String client = words.next();
        words.skip(4); // The target, and three durations.
        String status = words.next();
        words.skip(3); // The target's status, and two sizes.
        String request = words.next();
        String userAgent = words.next();
        if (!responseTime.endsWith("Z") || !client.contains(":") || !request.contains("://")) {
            return null;
        }
        words.skip(7); // Two on TLS, the target group, the trace, the domain, the certificate and the rule.
        String arrivalTime = words.next();
        RawLine raw = new RawLine(options);
        raw.set(Field.TIME, arrivalTime.endsWith("Z") ? arrivalTime : responseTime);
        raw.set(Field.ADDRESS, client.substring(0, client.lastIndexOf(':')));
        raw.set(Field.STATUS, status);
        raw.set(Field.PATH, request);
        raw.setHeader("user-agent", userAgent);
        return raw;
    }

    @Override
    public String description() {
        return "the format of AWS load balancers";
    }
}
