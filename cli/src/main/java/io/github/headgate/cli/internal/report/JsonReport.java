package io.github.headgate.cli.internal.report;

import io.github.headgate.cli.internal.replay.ReplayResult;
import java.io.PrintWriter;
import java.time.Instant;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The result for a program. Scripts rely on these names, so they may only be added to. */
public final class JsonReport {

    private JsonReport() {}

    public static void print(ReplayResult result, PrintWriter out) {
        ObjectNode report = JsonNodeFactory.instance
                .objectNode()
                .put("requests", result.total().requests())
                .put("skipped", result.skipped())
                .put("refused", result.total().refused())
                .put("waited", result.waited())
                .put("clients", result.clients())
                .put("clientsRefused", result.clientsRefused())
                .put("from", instant(result.first()))
                .put("to", instant(result.last()));
        ObjectNode policies = report.putObject("policies");
        for (ReplayResult.OfPolicy policy : result.policies()) {
            ArrayNode keys = policies.putObject(policy.name())
                    .put("requests", policy.counts().requests())
                    .put("refused", policy.counts().refused())
                    .put("dryRun", policy.dryRun())
                    .putArray("keys");
            policy.keys()
                    .forEach(key -> keys.addObject()
                            .put("key", key.name())
                            .put("requests", key.requests())
                            .put("refused", key.refused())
                            .put("first", instant(key.first()))
                            .put("last", instant(key.last())));
        }
        result.warnings().forEach(report.putArray("warnings")::add);
        result.notJudged().forEach(report.putArray("notJudged")::add);
        JsonMapper.shared()
                .writerWithDefaultPrettyPrinter()
                .without(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .writeValue(out, report);
        out.println();
    }

    private static String instant(long epochNanos) {
        return Instant.EPOCH.plusNanos(epochNanos).toString();
    }
}
