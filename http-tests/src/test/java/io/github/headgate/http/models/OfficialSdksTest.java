package io.github.headgate.http.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.anthropic.client.AnthropicClient;
import com.anthropic.client.okhttp.AnthropicOkHttpClient;
import com.anthropic.helpers.MessageAccumulator;
import com.anthropic.models.messages.MessageCreateParams;
import com.anthropic.models.messages.Usage;
import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import com.openai.models.chat.completions.ChatCompletionStreamOptions;
import com.openai.models.responses.ResponseCreateParams;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The providers' own Java SDKs, through a gateway. */
class OfficialSdksTest extends ModelGateways {

    private static final String TEXT = "Tell me about weirs. ".repeat(50);
    private static final ChatCompletionCreateParams CHAT_CALL = ChatCompletionCreateParams.builder()
            .model("m")
            .addUserMessage(TEXT)
            .streamOptions(
                    ChatCompletionStreamOptions.builder().includeUsage(true).build())
            .build();
    private static final ResponseCreateParams RESPONSES_CALL =
            ResponseCreateParams.builder().model("m").input(TEXT).build();
    private static final MessageCreateParams MESSAGES_CALL = MessageCreateParams.builder()
            .model("m")
            .maxTokens(1024)
            .addUserMessage(TEXT)
            .build();

    private final OpenAIClient openAi = OpenAIOkHttpClient.builder()
            .baseUrl("http://127.0.0.1:" + gateway().port + "/v1")
            .apiKey("acme-key")
            .build();
    private final AnthropicClient anthropic = AnthropicOkHttpClient.builder()
            .baseUrl("http://127.0.0.1:" + gateway().port)
            .authToken("acme-key")
            .build();

    private long reported;

    private void monthlyQuota(long limit) {
        policy("require-consumer: true, quotas: [{name: NAME, limit: " + limit
                + ", per: month, charge.tokens: total}]");
    }

    private void assertCharged(long tokens) {
        reported += tokens;
        assertThat(tokens).isGreaterThan(250);
        await().untilAsserted(() -> assertThat((long) gateway()
                        .get("/quota", "Authorization", "Bearer acme-key")
                        .number("quotas/0/used"))
                .isEqualTo(reported));
    }

    private static long total(Usage usage) {
        return usage.inputTokens()
                + usage.cacheCreationInputTokens().orElseThrow()
                + usage.cacheReadInputTokens().orElseThrow()
                + usage.outputTokens();
    }

    @Test
    void theTokensChargedAreThoseThatTheSdkReports() throws Exception {
        monthlyQuota(100_000);

        assertCharged(openAi.chat()
                .completions()
                .create(CHAT_CALL)
                .usage()
                .orElseThrow()
                .totalTokens());
        try (var chunks = openAi.chat().completions().createStreaming(CHAT_CALL)) {
            assertCharged(chunks.stream()
                    .flatMap(chunk -> chunk.usage().stream())
                    .toList()
                    .get(0)
                    .totalTokens());
        }
        try (var chunks = openAi.chat()
                .completions()
                .createStreaming(ChatCompletionCreateParams.builder()
                        .model("m")
                        .addUserMessage(TEXT)
                        .build())) {
            assertThat(chunks.stream())
                    .allSatisfy(chunk -> assertThat(chunk.usage()).isEmpty());
            assertCharged(MODEL.calls.get(MODEL.calls.size() - 1).tokens());
        }
        assertCharged(
                openAi.responses().create(RESPONSES_CALL).usage().orElseThrow().totalTokens());
        try (var events = openAi.responses().createStreaming(RESPONSES_CALL)) {
            assertCharged(events.stream()
                    .flatMap(event -> event.completed().stream())
                    .toList()
                    .get(0)
                    .response()
                    .usage()
                    .orElseThrow()
                    .totalTokens());
        }
        assertCharged(total(anthropic.messages().create(MESSAGES_CALL).usage()));
        try (var events = anthropic.messages().createStreaming(MESSAGES_CALL)) {
            MessageAccumulator message = MessageAccumulator.create();
            events.stream().forEach(message::accumulate);
            assertCharged(total(message.message().usage()));
        }
        assertThat(figure("estimatedCharges")).isZero();
    }

    @Test
    @Timeout(60) // Without x-should-retry, each SDK would sleep until the end of the month.
    void aSpentMonthlyQuotaFailsAtOnce() {
        monthlyQuota(300);
        openAi.chat().completions().create(CHAT_CALL);

        assertThatThrownBy(() -> openAi.chat().completions().create(CHAT_CALL))
                .isInstanceOf(com.openai.errors.RateLimitException.class)
                .hasMessageContaining("over the quota of policy");
        assertThatThrownBy(() -> anthropic.messages().create(MESSAGES_CALL))
                .isInstanceOf(com.anthropic.errors.RateLimitException.class)
                .hasMessageContaining("over the quota of policy");
        assertThat(figure("limited")).isEqualTo(2);
    }
}
