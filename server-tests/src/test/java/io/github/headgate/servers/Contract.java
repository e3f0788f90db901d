package io.github.headgate.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What the tests of every kind of application start from. */
@Tag("slow")
@ParameterizedClass
@EnumSource(Kind.class)
abstract class Contract {

    static {
        Awaitility.setDefaultPollInterval(Duration.ofMillis(20));
        Awaitility.setDefaultTimeout(Duration.ofSeconds(20));
    }

    @Parameter
    Kind kind;

    Application application;
    final String key = UUID.randomUUID().toString();

    /** The headers that put a request under this policy, with the test's own key. */
    String[] under(String policy, String... more) {
        return Stream.concat(Stream.of("X-Policy", policy, "X-Key", key), Stream.of(more))
                .toArray(String[]::new);
    }

    static String header(HttpResponse<?> response, String name) {
        return String.join(", ", response.headers().allValues(name));
    }

    /** What the quota of calls has left, before this call. */
    int callsLeft() {
        return Integer.parseInt(header(application.get("/api/ok", under("quota")), "X-Quota-Remaining")) + 1;
    }

    void awaitPermits(String figure, int requests) {
        await().untilAsserted(() -> assertThat(application.figure("/headgate/permits", "concurrency/permits/" + figure))
                .isEqualTo(requests));
    }

    @BeforeEach
    void start() {
        application = Application.of(kind);
    }

    @AfterEach
    void headgateHasHadNoFault() {
        Upstream.release();
        if (application != null) {
            assertThat(application.log()).doesNotContain("Headgate failed");
        }
    }
}
