package io.github.headgate.internal.endpoint.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * One thing that an operator should know now.
 *
 * @param policy null if it concerns the whole gateway
 * @param client the one that most of the affected requests come from, if any
 * @param requests how many it has affected lately, which ranks it within its severity
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Attention(
        Severity severity,
        @Nullable String policy,
        String sentence,
        @Nullable String client,
        long requests) {

    public enum Severity {
        /** Requests fail that should have been served, or a part of Headgate does not work. */
        CRITICAL,
        WARNING,
        /** Headgate does as it was told, but that is worth knowing. */
        NOTICE
    }

    static final Comparator<Attention> WORST_FIRST = Comparator.comparing(Attention::severity)
            .thenComparing(Comparator.comparingLong(Attention::requests).reversed())
            .thenComparing(Attention::sentence);

    /** It ranks above any policy of its severity, whose trouble it may be causing. */
    static Attention ofGateway(Severity severity, String sentence) {
        return new Attention(severity, null, sentence, null, Integer.MAX_VALUE);
    }
}
