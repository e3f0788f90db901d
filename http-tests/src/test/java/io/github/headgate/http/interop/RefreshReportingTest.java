package io.github.headgate.http.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.http.Logs;
import io.github.headgate.http.SharedGateway;
import io.github.headgate.internal.generation.Generations;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** What the endpoint and the log say of a refresh is what happened. */
class RefreshReportingTest extends SharedGateway {

    private static double reloadFailed() {
        return GATEWAY.context
                .getBean(MeterRegistry.class)
                .get("headgate.reload.failed")
                .gauge()
                .value();
    }

    @Test
    void g2AYamlSyntaxErrorIsReportedWithoutQuotingTheFile() {
        policy(limit("ip", 1));

        assertThatThrownBy(() -> GATEWAY.reload("headgate:\n    consumers.acme.api-keys: [s3cr3t]\n  max-keys: 5"))
                .isInstanceOf(RuntimeException.class);

        assertThat(GATEWAY.endpoint("").json("reloadError"))
                .asString()
                .contains("line 3")
                .doesNotContain("s3cr3t");
        assertThat(reloadFailed()).isEqualTo(1);
        assertThat(GATEWAY.statuses(2, "/a")).containsExactly(200, 429);
        policy(limit("ip", 1));
        assertThat(reloadFailed()).isZero();
    }

    @Test
    void aWatcherThatThrowsDoesNotMakeADoneReloadLookRefused() {
        AtomicBoolean broken = new AtomicBoolean();
        GATEWAY.context.getBean(Generations.class).watch(() -> {
            if (broken.get()) {
                throw new IllegalStateException("broken");
            }
        });
        broken.set(true);
        try {
            policy(limit("ip", 1));

            assertThat(GATEWAY.endpoint("").json("reloadError")).isNull();
        } finally {
            broken.set(false);
        }
    }

    @Test
    void aDryRunNamedFaultDoesNotSilenceTheErrorLog() {
        GATEWAY.run("headgate: {global-policies: [fault], policies.fault: {dry-run: true, " + limit("credential", 1)
                + "}}");
        try (Logs logs = new Logs()) {
            GATEWAY.statuses(2, "/a");
            GATEWAY.get("/a", "X-Sabotage", "yes");

            logs.awaitLine("Dry run: policy 'fault'");
            logs.awaitLine("Headgate failed");
        }
    }
}
