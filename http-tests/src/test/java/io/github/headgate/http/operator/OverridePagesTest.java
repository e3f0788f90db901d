package io.github.headgate.http.operator;

import static io.github.headgate.http.operator.LocalGateway.GATEWAY;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.OverrideTable;
import io.github.headgate.core.internal.override.Target;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import io.github.headgate.internal.fleet.Targets;
import io.github.headgate.internal.generation.Generations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverridePagesTest {

    private final OverrideTable table =
            GATEWAY.context.getBean(Generations.class).state().overrides();

    @BeforeEach
    @AfterEach
    void endAll() {
        Time.pass(Duration.ofDays(31));
        table.sweep();
    }

    private void ban(Target target, Duration time) {
        table.set(
                new OperatorOverride.Id(OperatorOverride.Kind.BAN, target),
                new OperatorOverride.Details(1, "ann", "scraping", Instant.EPOCH, false),
                time);
    }

    private static Target target(int number) {
        return switch (number % 3) {
            case 0 -> new Target.ConsumerName("ü " + number);
            case 1 -> new Target.Network(false, (10L << 24 | number) << 32, 0, 32);
            default -> new Target.Network(true, 0x2001_0db8L << 32 | number, 0, 64);
        };
    }

    @Test
    void pagesListEachLastingOverrideOnceWhileOthersComeAndGo() {
        List<Target> lasting =
                IntStream.range(0, 3500).mapToObj(OverridePagesTest::target).toList();
        List<String> listed = new ArrayList<>();
        Object next = null;
        int pages = 0;
        do {
            lasting.forEach(target -> ban(target, Duration.ofHours(1)));
            int first = 10_000 + 30 * pages++;
            IntStream.range(first, first + 30).forEach(i -> ban(target(i), Duration.ofSeconds(1)));
            Reply page = GATEWAY.endpoint("/reports/overrides" + (next == null ? "" : "?next=" + next));
            List<?> rows = (List<?>) page.json("overrides");
            assertThat(rows).hasSizeBetween(1, 1000);
            for (Object row : rows) {
                Map<?, ?> fields = (Map<?, ?>) row;
                listed.add(Objects.toString(fields.get("address"), (String) fields.get("consumer")));
            }
            next = page.json("next");
            Time.pass(Duration.ofSeconds(1));
        } while (next != null);

        assertThat(pages).isEqualTo(4);
        assertThat(listed)
                .doesNotHaveDuplicates()
                .containsAll(lasting.stream().map(Targets::textOf).toList());
    }

    @Test
    void withAFullTableEveryAnswerStaysSmall() {
        IntStream.range(0, 200_000).forEach(i -> ban(target(i), Duration.ofHours(1)));

        assertThat(GATEWAY.endpoint("/reports/overrides").each("overrides", "kind"))
                .hasSize(1000);
        Reply dashboard = GATEWAY.endpoint("/reports/dashboard?overrideFilter=SCRAP");
        assertThat(dashboard.number("overrideCount")).isEqualTo(200_000);
        assertThat(dashboard.each("overrides", "kind")).hasSize(100);
        assertThat(GATEWAY.post(
                                "/actuator/headgate/overrides/ban",
                                "{\"address\": \"10.0.0.0/8\", \"duration\": \"0s\", \"reason\": \"over\"}")
                        .body())
                .contains("but there is of")
                .hasSizeLessThan(1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "QkFO", "QkFOIGFkZHJlc3MgeA"})
    void aMadeUpCursorIsRefused(String next) {
        assertThat(GATEWAY.endpoint("/reports/overrides?next=" + next).status()).isEqualTo(400);
    }
}
