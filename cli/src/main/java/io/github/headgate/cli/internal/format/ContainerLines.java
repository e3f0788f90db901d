package io.github.headgate.cli.internal.format;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Takes a program's own lines out of the log files of Kubernetes and Docker, which cut a long one into parts. */
final class ContainerLines {

    private static final Pattern KUBERNETES = Pattern.compile("\\d{4}-[\\d.:TZ+-]++ std(?:out|err) ([FP])(?: |$)");
    private static final String DOCKER = "{\"log\":";

    private final StringBuilder parts = new StringBuilder();

    /** Any other line as it is. Empty for a part that is not the last. */
    String unwrap(String line) throws UnreadableLineException {
        if (line.startsWith(DOCKER)) {
            try {
                JsonNode entry = JsonMapper.shared().readTree(line);
                if (entry.path("log").isString() && entry.has("stream")) {
                    String part = entry.path("log").asString();
                    return join(StringUtils.chomp(part), part.endsWith("\n"));
                }
            } catch (JacksonException malformed) {
                throw new UnreadableLineException("it is not one whole JSON object");
            }
        } else if (line.startsWith("-", "2026".length())) {
            Matcher prefix = KUBERNETES.matcher(line);
            if (prefix.lookingAt()) {
                return join(line.substring(prefix.end()), prefix.group(1).equals("F"));
            }
        }
        return line;
    }

    private String join(String part, boolean last) throws UnreadableLineException {
        if (parts.length() <= LineParser.LONGEST_LINE) {
            parts.append(part.replace('\n', ' '));
        }
        if (!last) {
            return "";
        }
        String whole = parts.toString();
        parts.setLength(0);
        return LineParser.notTooLong(whole);
    }
}
