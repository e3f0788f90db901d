package io.github.headgate.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.SocketException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a request holds, how it waits, and how each way of ending gives it back. */
class InFlightTest extends Contract {

    private static final String PART = "--B\r\nContent-Disposition: form-data; name=\"f\"; filename=\"f\"\r\n\r\nabc";

    @ParameterizedTest
    @ValueSource(strings = {PART, "abc"})
    void aBodyThatBreaksOffIsNotBilled(String start) throws IOException {
        try (Socket client = application.upload("/api/echo", start, 1000, under("quota"))) {
            application.get("/api/ok"); // Gives the upload the time to begin.
            client.shutdownOutput();
            client.getInputStream().readAllBytes();
        } catch (SocketException reset) {
            // Some servers end it in this way.
        }

        await().untilAsserted(() ->
                assertThat(application.get("/quota", under("quota")).body()).contains("\"used\":0"));
    }

    @Test
    void anUploadThatLeavesWhileItWaitsInRedisIsNotServed() throws IOException {
        assumeTrue(kind == Kind.MVC_SERVICE || kind == Kind.MVC_SERVICE_ON_VIRTUAL_THREADS);
        CompletableFuture<?> holder = application.begin("/api/hold", null, under("turns"));
        Upstream.awaitHeld(1);
        int before = Upstream.BUSY_ANSWERS.get();
        Socket waiter = application.upload("/api/busy", PART + "\r\n--B--\r\n", 0, under("turns"));
        await().until(() -> application.figure("/headgate/turns", "waiting").equals(1));

        waiter.close();

        await().until(() -> application.figure("/headgate/turns", "waiting").equals(0));
        Upstream.release();
        holder.join();
        assertThat(Upstream.BUSY_ANSWERS).hasValue(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/api/hold", "/api/async/hold", "/api/events"})
    void aPlaceIsHeldUntilTheAnswerEnds(String path) {
        CompletableFuture<HttpResponse<String>> holder = application.begin(path, null, under("places"));
        Upstream.awaitHeld(1);
        assertThat(application.statuses(1, "/api/ok", under("places"))).containsExactly(429);

        Upstream.release();

        assertThat(holder.join().statusCode()).isEqualTo(200);
        assertThat(application.statuses(2, "/api/ok", under("places"))).containsExactly(200, 200);
    }

    /** Tomcat has ten threads here, and Jetty two hundred. */
    @Test
    void moreRequestsWaitThanThereAreThreads() {
        int waiting = kind.isOnJetty() ? 210 : 30;
        application.get("/api/ok", under("permits"));
        CompletableFuture<HttpResponse<String>> holder = application.begin("/api/hold", null, under("permits"));
        Upstream.awaitHeld(1);

        List<CompletableFuture<HttpResponse<String>>> waiters = IntStream.range(0, waiting)
                .mapToObj(i -> application.begin(i % 2 == 0 ? "/api/ok" : "/api/async/ok", null, under("permits")))
                .toList();
        awaitPermits("waiting", waiting);
        Upstream.release();

        assertThat(holder.join().body()).isEqualTo("done");
        assertThat(waiters)
                .allSatisfy(waiter -> assertThat(waiter.join().body()).isEqualTo("ok"));
        awaitPermits("inFlight", 0);
    }

    private void holdThePermit(String path) {
        CompletableFuture<?> holder = application.begin(path, null, under("permits"));
        Upstream.awaitHeld(1);
        assertThat(holder).isNotDone();
    }

    private HttpResponse<String> afterAWait(String path, String body, String... headers) {
        holdThePermit("/api/hold");
        CompletableFuture<HttpResponse<String>> waiter = application.begin(path, body, under("permits", headers));
        // Long enough for the thread to have been given back.
        await().during(Duration.ofMillis(150)).untilAsserted(() -> awaitPermits("waiting", 1));
        Upstream.release();
        return waiter.join();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"user\":\"a\"}", "user=a"})
    void aBodyIsAsItWasAfterAWait(String body) {
        assertThat(afterAWait("/api/echo", body).body()).isEqualTo("/echo [] " + body);
    }

    @Test
    void whatFiltersPutOnTheThreadIsThereAfterAWait() {
        assumeTrue(kind.isServlet());

        HttpResponse<String> secured = afterAWait("/secure/ok", null, "X-Token", "ann");

        assertThat(secured.body()).isEqualTo("ok");
        assertThat(secured.headers().allValues("X-Frame-Options")).hasSize(1);
        if (!kind.isGateway()) { // There it has no upstream, and so needs no permit.
            assertThat(afterAWait("/other/page", null, "X-Tenant", "t").body()).isEqualTo("allowed t");
        }
    }

    @Test
    void aClientThatLeavesWhileItWaitsIsNotServed() throws IOException {
        holdThePermit("/api/hold");
        int before = Upstream.BUSY_ANSWERS.get();
        Socket waiter = application.open("127.0.0.1", "/api/busy", under("permits"));
        awaitPermits("waiting", 1);

        waiter.close();

        awaitPermits("waiting", kind.isOnJetty() ? 1 : 0); // Jetty tells of nothing before a write.
        Upstream.release();
        awaitPermits("waiting", 0);
        awaitPermits("inFlight", 0);
        assertThat(Upstream.BUSY_ANSWERS.get() - before).isEqualTo(kind.isOnJetty() ? 1 : 0);
    }

    @Test
    void aPipelinedRequestIsNotTakenForALeaving() throws IOException {
        holdThePermit("/api/hold");
        try (Socket waiter = application.open("127.0.0.1", "/api/ok", under("permits"))) {
            awaitPermits("waiting", 1);

            waiter.getOutputStream().write(Application.request("/api/ok"));

            await().during(Duration.ofMillis(700)).untilAsserted(() -> awaitPermits("waiting", 1));
            Upstream.release();
            assertThat(new BufferedReader(new InputStreamReader(waiter.getInputStream(), UTF_8))
                            .lines()
                            .filter(line -> line.contains("HTTP/1.1 "))
                            .limit(2))
                    .hasSize(2)
                    .allMatch(line -> line.contains(" 200"));
        }
    }

    @Test
    void aClientThatLeavesAStreamFreesItsPlaceAndTheUpstream() throws IOException {
        int before = Upstream.OPEN_STREAMS.get();
        try (Socket reader = application.open("127.0.0.1", "/api/events", under("places"))) {
            assertThat(new String(reader.getInputStream().readNBytes(12), UTF_8))
                    .endsWith("200");
        }

        await().untilAsserted(() ->
                assertThat(application.statuses(1, "/api/ok", under("places"))).containsExactly(200));
        if (kind.isGateway()) {
            await().until(() -> Upstream.OPEN_STREAMS.get() <= before);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/api/hold", "/api/async/hold"})
    void aClientThatLeavesOnceItsRequestIsThereIsBilled(String path) throws IOException {
        Socket client = application.open("127.0.0.1", path, under("quota"));
        Upstream.awaitHeld(1);

        client.close();
        Upstream.release();

        await().during(Duration.ofMillis(150))
                .untilAsserted(() -> assertThat(
                                application.get("/quota", under("quota")).body())
                        .contains("\"used\":1"));
    }

    @Test
    void aStreamReturnsItsPermitAtItsHeaders() {
        holdThePermit("/api/events");

        assertThat(application.get("/api/ok", under("permits")).body()).isEqualTo("ok");
    }
}
