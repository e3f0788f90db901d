package io.github.headgate.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The endpoint, the overrides and the meters. */
class OperatingTest extends Contract {

    @Test
    void aBanRefusesBeforeTheLogin() throws IOException {
        HttpResponse<String> ban = application.post(
                "/actuator/headgate/overrides/ban",
                "{\"address\":\"127.0.1." + kind.name().length() + "\",\"duration\":\"1m\",\"reason\":\"test\"}");

        assertThat(ban.statusCode()).as(ban.body()).isEqualTo(200);
        assertThat(application.statusFrom("127.0.1." + kind.name().length(), "/secure/ok"))
                .isEqualTo(403);
    }

    @Test
    void aMistakeIsAnsweredWithItsReason() {
        HttpResponse<String> action =
                application.post("/actuator/headgate/overrides/ban", "{\"adress\":\"192.0.2.1\"}");
        HttpResponse<String> report = application.get("/actuator/headgate/reports/explain?address=nobody");

        assertThat(List.of(action.statusCode(), report.statusCode())).containsOnly(400);
        assertThat(action.body()).contains("adress", "address");
        assertThat(report.body()).contains("must be an IP address");
    }

    @Test
    void aLookUpFindsTheRouteThatARequestTakes() {
        application.get("/tenants/" + key);
        application.get("/attached", "X-Key", key);

        assertThat(application
                        .post("/actuator/headgate/reports/explain", "{\"path\":\"/tenants/" + key + "\"}")
                        .body())
                .contains("\"route\":\"tenants\"", "429");
        assertThat(application
                        .post(
                                "/actuator/headgate/reports/explain",
                                "{\"path\":\"/attached\",\"headers\":\"X-Key=" + key + "\"}")
                        .body())
                .contains("\"policy\":\"attached\"", "429");
        assertThat(application
                        .get("/actuator/headgate/reports/explain?path=/attached")
                        .body())
                .doesNotContain("by-method");
    }

    @Test
    void theReportThePageAndTheMetersAreThere() {
        application.get("/api/ok", under("quota"));

        await().untilAsserted(() -> assertThat(application
                        .get("/actuator/headgate/reports/usage?format=csv")
                        .body())
                .startsWith("quota,key,")
                .contains("\r\ncalls,"));
        assertThat(application.get("/actuator/headgate", "Accept", "text/html").body())
                .contains("<html");
        assertThat(application.get("/actuator/headgate/reports/dashboard").body())
                .contains("\"quota\"");
        assertThat((double) application.figure("/metrics/headgate.requests?tag=policy:quota", "measurements/0/value"))
                .isPositive();
        assertThat(application.get("/actuator/health").body()).contains("UP");
    }
}
