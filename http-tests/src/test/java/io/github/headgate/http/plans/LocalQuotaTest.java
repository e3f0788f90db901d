package io.github.headgate.http.plans;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LocalQuotaTest extends BillCases {

    @Override
    Gateway start() {
        return PlanGateways.start(null, "");
    }

    @Test
    void bothReportsHaveEveryRowOfSeveralPages() {
        gateway.run(yaml(
                IntStream.range(0, 30)
                        .mapToObj(i -> "{name: q" + i + ", limit: 5, per: month, selectors: ['header:X-Tenant']}")
                        .collect(Collectors.joining(", ", "quotas: [", "]")),
                ""));
        IntStream.range(0, 70).forEach(i -> gateway.get("/x", "X-Tenant", "hush" + i));

        List<Object> keys = new ArrayList<>();
        for (Object next = ""; next != null; ) {
            Reply page = gateway.endpoint("/reports/usage?next=" + next);
            keys.addAll(page.each("usage", "key"));
            next = page.json("next");
        }

        assertThat(keys).hasSize(2100);
        assertThat(gateway.get("/actuator/headgate/reports/usage", "Accept", "text/csv")
                        .body())
                .hasLineCount(2101)
                .doesNotContain("hush");
    }

    @Test
    void theFileIsOpenedForTheFirstQuotaAndABadOneRefusesTheReload() throws IOException {
        Path file = Programs.scratchFile("usage.db", "not a database");
        String rule = "rate-limits: [{selectors: [ip], windows: [{requests: 1, per: 1h}]}]";
        try (Gateway other = Gateway.start(Upstreams.oneRoute() + "headgate.usage.file: " + file, yaml(rule, ""))) {
            other.reload(yaml(quota(3, ""), ""));

            assertThat(other.endpoint("").json("reloadError").toString()).contains("headgate.usage.file", "damaged");
            assertThat(other.admitted(3, "/x")).isOne();
            assertThat(Files.readString(file)).isEqualTo("not a database");
        }
    }
}
