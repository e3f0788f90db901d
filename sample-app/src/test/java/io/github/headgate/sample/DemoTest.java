package io.github.headgate.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DemoTest {
    @Test
    void theSixthHelloIsRefusedAndAFailingUpstreamLowersTheFactor() {
        try (Demo demo = Demo.start()) {
            assertThat(Stream.generate(() -> demo.get("/hello").statusCode()).limit(6))
                    .containsExactly(200, 200, 200, 200, 200, 429);

            demo.control("/upstream/failing");
            await().atMost(Duration.ofSeconds(30))
                    .until(() ->
                            demo.get("/actuator/headgate/orders-guard").body().contains("\"factor\":0.1,"));
        }
    }

    @Test
    void thePlansTheModelAndTheProviderWorkAsTheManualSays() {
        try (Demo demo = Demo.start("demo.traffic=off", "headgate.directory.cache=100ms")) {
            Supplier<Integer> call =
                    () -> demo.get("/api/weather", "X-API-Key", "hobbyist-key").statusCode();
            await().until(() -> call.get() == 429);
            assertThat(demo.get("/quota", "X-API-Key", "hobbyist-key").body()).contains("\"limit\":10,\"used\":10,");

            demo.control("/consumers/hobbyist/paid");
            await().until(() -> call.get() == 200);
            assertThat(demo.get("/quota", "X-API-Key", "hobbyist-key").body())
                    .contains("\"limit\":100000,\"used\":11,");

            demo.control("/consumers/hobbyist/none");
            await().until(() -> call.get() == 401);
            assertTheModelHasTwoPlacesAndTheProviderIsPaced(demo);
            assertATeamSharesABalanceThatCanBeToppedUp(demo);
        }
    }

    private static void assertATeamSharesABalanceThatCanBeToppedUp(Demo demo) {
        IntFunction<Integer> call = turn -> demo.get("/api/weather", "X-API-Key", turn % 2 == 0 ? "ann-key" : "bob-key")
                .statusCode();
        assertThat(IntStream.range(0, 6).mapToObj(call)).containsExactly(200, 200, 200, 200, 200, 429);

        demo.post(
                        "/actuator/headgate/overrides/credit",
                        "{\"consumer\": \"team-blue\", \"quota\": \"balance\", \"amount\": 1, \"reason\": \"r\"}")
                .join();

        assertThat(IntStream.range(0, 2).mapToObj(call)).containsExactly(200, 429);
    }

    private static void assertTheModelHasTwoPlacesAndTheProviderIsPaced(Demo demo) {
        List<CompletableFuture<HttpResponse<String>>> streams = Stream.generate(
                        () -> demo.post("/v1/chat/completions", "{\"model\": \"large\"}", "X-API-Key", "cyd-key"))
                .limit(3)
                .toList();
        List<CompletableFuture<HttpResponse<String>>> calls =
                Stream.generate(() -> demo.post("/provider", "")).limit(10).toList();

        assertThat(streams).map(reply -> reply.join().statusCode()).containsExactlyInAnyOrder(200, 200, 429);
        assertThat(calls).map(reply -> reply.join().statusCode()).containsOnly(200);
        assertThat(demo.get("/actuator/headgate/model-budget").body()).contains("\"estimatedCharges\":0");
        assertThat(demo.get("/actuator/headgate/reports/usage?quota=spend&by=model,consumer&format=csv")
                        .body())
                .contains("spend,team-red,", ",0.0516,1.00,large,cyd,");
    }
}
