package io.github.headgate.http.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.anthropic.client.AnthropicClient;
import com.anthropic.client.okhttp.AnthropicOkHttpClient;
import com.anthropic.models.messages.MessageCreateParams;
import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import com.openai.models.responses.ResponseCreateParams;
import io.github.headgate.http.Gateway;
import io.github.headgate.testing.Programs;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Against a llama.cpp server with any model and {@code --metrics --no-cache-prompt -n 40}, whose address is in the system property {@code tests.llama-url}. */
@EnabledIfSystemProperty(named = "tests.llama-url", matches = ".+")
class LlamaCppTest {

    private static final String TEXT = "Tell me about weirs and sluices. ".repeat(10);
    private static final String MESSAGES =
            "\"max_tokens\": 40, \"messages\": [{\"role\": \"user\", \"content\": \"" + TEXT + "\"}]";

    private static Gateway gateway;

    @BeforeAll
    static void start() {
        gateway = Gateway.start(
                "spring.cloud.gateway.server.webflux.routes: [{id: any, uri: '" + System.getProperty("tests.llama-url")
                        + "', predicates: ['Path=/**']}]\nheadgate.usage: {path: /quota, file: "
                        + Programs.scratchFile("usage.db", "") + "}",
                "headgate: {global-policies: [p], policies.p.quotas: [{name: tokens, limit: 1000000, per: year, charge.tokens: total}]}");
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    static Stream<Arguments> calls() {
        return Stream.of(false, true)
                .flatMap(stream -> Stream.of(
                        Arguments.of(
                                "/v1/chat/completions",
                                stream,
                                MESSAGES + ", \"stream_options\": {\"include_usage\": true}"),
                        Arguments.of("/v1/completions", stream, "\"max_tokens\": 40, \"prompt\": \"" + TEXT + "\""),
                        Arguments.of("/v1/responses", stream, "\"max_output_tokens\": 40, \"input\": \"" + TEXT + "\""),
                        Arguments.of("/v1/messages", stream, MESSAGES)));
    }

    /** The server's own count, by its tokenizer, is the last value of each field in its answer. */
    private static long last(String body, String field) {
        return Pattern.compile("\"" + field + "\":\\s*(\\d+)")
                .matcher(body)
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .reduce(0, (earlier, later) -> later);
    }

    @ParameterizedTest
    @MethodSource("calls")
    void theChargeIsTheServersOwnCount(String path, boolean stream, String fields) {
        double before = gateway.get("/quota").number("quotas/0/used");

        String body = gateway.post(path, "{\"model\": \"m\", \"stream\": " + stream + ", " + fields + "}")
                .body();

        long counted = path.endsWith("messages")
                ? last(body, "input_tokens") + last(body, "cache_read_input_tokens") + last(body, "output_tokens")
                : last(body, "total_tokens");
        assertThat(counted).as(body).isGreaterThan(50);
        assertThat(gateway.get("/quota").number("quotas/0/used") - before).isEqualTo((double) counted);
        assertThat(gateway.figure("estimatedCharges")).isZero();
    }

    private static double countedByServer() {
        return Gateway.begin(HttpRequest.newBuilder(URI.create(System.getProperty("tests.llama-url") + "/metrics")))
                .join()
                .body()
                .lines()
                .filter(line -> line.matches("llamacpp:(prompt_tokens|tokens_predicted)_total .*"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(' '))))
                .sum();
    }

    @Test
    void theOfficialSdksOnTheirDefaultsAreChargedWhatTheServersMetricsCount() {
        String url = "http://127.0.0.1:" + gateway.port;
        OpenAIClient openAi =
                OpenAIOkHttpClient.builder().baseUrl(url + "/v1").apiKey("any").build();
        AnthropicClient anthropic =
                AnthropicOkHttpClient.builder().baseUrl(url).apiKey("any").build();
        var chat = ChatCompletionCreateParams.builder()
                .model("m")
                .addUserMessage(TEXT)
                .build();
        var response = ResponseCreateParams.builder().model("m").input(TEXT).build();
        var message = MessageCreateParams.builder()
                .model("m")
                .maxTokens(40)
                .addUserMessage(TEXT)
                .build();
        List<Supplier<?>> calls = List.of(
                () -> openAi.chat().completions().create(chat),
                () -> {
                    try (var events = openAi.chat().completions().createStreaming(chat)) {
                        return events.stream().toList();
                    }
                },
                () -> openAi.responses().create(response),
                () -> {
                    try (var events = openAi.responses().createStreaming(response)) {
                        return events.stream().toList();
                    }
                },
                () -> anthropic.messages().create(message),
                () -> {
                    try (var events = anthropic.messages().createStreaming(message)) {
                        return events.stream().toList();
                    }
                });
        for (Supplier<?> call : calls) {
            double charged = gateway.get("/quota").number("quotas/0/used");
            double counted = countedByServer();
            assertThat(call.get()).isNotNull();
            await().untilAsserted(() -> assertThat(gateway.get("/quota").number("quotas/0/used") - charged)
                    .isEqualTo(countedByServer() - counted)
                    .isGreaterThan(50));
        }
        assertThat(gateway.figure("estimatedCharges")).isZero();
    }
}
