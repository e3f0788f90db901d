package io.github.headgate.internal.metering;

import io.github.headgate.internal.json.FieldTree;
import java.util.List;
import java.util.stream.Stream;

/** What a field of a response says of its usage, and where each provider has it. A new provider is a row here. */
enum UsageField {
    /** All of the input. */
    PROMPT(Side.INPUT),
    /** All of it, unless the next two are reported, which are apart from it. */
    INPUT(Side.INPUT),
    CACHE_WRITTEN(Side.INPUT),
    CACHE_READ(Side.INPUT),
    TOOL_INPUT(Side.INPUT),
    /** The next two are parts of the input. */
    CACHED(Side.INPUT),
    WRITTEN(Side.INPUT),
    OUTPUT(Side.OUTPUT),
    THOUGHTS(Side.OUTPUT),
    /** A part of the output. */
    REASONING(Side.OUTPUT),
    /** Ollama's output. Beside it, no count of the input means none. */
    EVALUATED(Side.OUTPUT),
    /** It may hold reasoning that no other count has. */
    TOTAL(Side.BOTH),
    /** A list of the model's rounds, some of which the counts beside it leave out. The next four are its sums. */
    ROUNDS(Side.NONE),
    ROUND_INPUT(Side.INPUT),
    ROUND_CACHE_READ(Side.INPUT),
    ROUND_CACHE_WRITTEN(Side.INPUT),
    ROUND_OUTPUT(Side.OUTPUT),
    /** The whole answer of a call that only counts a prompt's tokens, and runs no model. */
    COUNTED(Side.INPUT),
    /** New text in the Responses API, whose other events repeat it. */
    DELTA(Side.NONE),
    /** An event in base64, inside another. */
    ENCODED(Side.NONE),
    TYPE(Side.NONE),
    MODEL(Side.NONE),
    /** The next three tell of a job that goes on after its response. */
    ID(Side.NONE),
    STATUS(Side.NONE),
    BACKGROUND(Side.NONE),
    ERROR(Side.NONE);

    /** A stream may report each side in an event of its own. */
    enum Side {
        INPUT,
        OUTPUT,
        BOTH,
        NONE
    }

    /** A path that starts with {@code usage.} is also looked for under these. */
    private static final List<String> AROUND_USAGE =
            List.of("message.", "response.", "delta.", "interaction.", "x_groq.");

    private static final String TABLE = """
            OpenAI chat         | PROMPT usage.prompt_tokens | OUTPUT usage.completion_tokens | TOTAL usage.total_tokens
            its cache           | CACHED usage.prompt_tokens_details.cached_tokens usage.prompt_cache_hit_tokens usage.cached_tokens
            OpenAI Responses    | INPUT usage.input_tokens | CACHED usage.input_tokens_details.cached_tokens | OUTPUT usage.output_tokens
            its events          | DELTA delta | TYPE type | ERROR error response.error
            Anthropic's cache   | CACHE_WRITTEN usage.cache_creation_input_tokens | CACHE_READ usage.cache_read_input_tokens
            Anthropic's rounds  | ROUNDS usage.iterations | ROUND_OUTPUT usage.iterations.output_tokens
            their input         | ROUND_INPUT usage.iterations.input_tokens | ROUND_CACHE_WRITTEN usage.iterations.cache_creation_input_tokens
            their cache         | ROUND_CACHE_READ usage.iterations.cache_read_input_tokens
            Gemini's input      | PROMPT usageMetadata.promptTokenCount | TOOL_INPUT usageMetadata.toolUsePromptTokenCount
            Gemini's output     | OUTPUT usageMetadata.candidatesTokenCount | THOUGHTS usageMetadata.thoughtsTokenCount
            Gemini's others     | CACHED usageMetadata.cachedContentTokenCount | TOTAL usageMetadata.totalTokenCount
            Gemini Interactions | PROMPT usage.total_input_tokens | OUTPUT usage.total_output_tokens | THOUGHTS usage.total_thought_tokens
            its others          | CACHED usage.total_cached_tokens | TOOL_INPUT usage.total_tool_use_tokens
            Bedrock Converse    | INPUT usage.inputTokens | OUTPUT usage.outputTokens | TOTAL usage.totalTokens
            its cache           | CACHE_WRITTEN usage.cacheWriteInputTokens | CACHE_READ usage.cacheReadInputTokens
            Bedrock InvokeModel | ENCODED bytes
            Cohere's input      | PROMPT usage.tokens.input_tokens usage.billed_units.input_tokens
            Cohere's output     | OUTPUT usage.tokens.output_tokens usage.billed_units.output_tokens
            Ollama              | PROMPT prompt_eval_count | CACHED prompt_eval_cached_count | EVALUATED eval_count
            llama.cpp's own API | PROMPT tokens_evaluated | EVALUATED tokens_predicted
            reasoning           | REASONING usage.completion_tokens_details.reasoning_tokens usage.output_tokens_details.reasoning_tokens
            cache writes        | WRITTEN usage.prompt_tokens_details.cache_write_tokens usage.input_tokens_details.cache_write_tokens
            the model           | MODEL model response.model message.model interaction.model modelVersion
            jobs                | ID id response.id interaction.id | STATUS status response.status interaction.status
            in the background   | BACKGROUND background response.background
            counting tokens     | COUNTED input_tokens totalTokens inputTokens
            """;

    static final FieldTree<UsageField> PATHS = new FieldTree<>();

    static {
        TABLE.lines().flatMap(row -> Stream.of(row.split(" \\| ", -1)).skip(1)).forEach(UsageField::addPaths);
    }

    final Side side;

    UsageField(Side side) {
        this.side = side;
    }

    private static void addPaths(String cell) {
        List<String> words = List.of(cell.split(" ", -1));
        UsageField field = valueOf(words.get(0));
        for (String path : words.subList(1, words.size())) {
            PATHS.with(field, path);
            if (path.startsWith("usage.")) {
                AROUND_USAGE.forEach(outer -> PATHS.with(field, outer + path));
            }
        }
    }

    boolean isSummed() {
        return this == ROUND_INPUT || this == ROUND_CACHE_READ || this == ROUND_CACHE_WRITTEN || this == ROUND_OUTPUT;
    }
}
