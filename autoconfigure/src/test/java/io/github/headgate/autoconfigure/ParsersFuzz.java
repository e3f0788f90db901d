package io.github.headgate.autoconfigure;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import io.github.headgate.internal.actuate.DescribedRequestInputsTest;
import io.github.headgate.internal.body.RequestBodyTest;
import io.github.headgate.internal.identity.ForwardedInputsTest;
import io.github.headgate.internal.metering.ResponseMeterTest;
import io.github.headgate.internal.metering.UsageOptionTest;
import io.github.headgate.internal.settings.PriceFileTest;
import io.github.headgate.internal.settings.ReaderInputsTest;
import io.github.headgate.internal.settings.ValueInputsTest;
import io.github.headgate.internal.upstream.UpstreamInputsTest;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Lets Jazzer search for input that breaks a parser. Its agent is slow to start and runs one target in a JVM, so all
 * parsers share this one, and an ordinary build runs only their seeds. {@code -Dparser=VALUES} narrows it to one.
 */
class ParsersFuzz {

    public enum Parser {
        VALUES,
        READER,
        FORWARDED,
        UPSTREAM,
        QUESTION,
        BODY,
        USAGE,
        USAGE_OPTION,
        PRICES
    }

    private record Target(List<String> seeds, Consumer<String> check) {}

    private static final Optional<Parser> ONLY =
            Optional.ofNullable(System.getProperty("parser")).map(Parser::valueOf);

    private static Target target(Parser parser) {
        return switch (ONLY.orElse(parser)) {
            case VALUES -> new Target(ValueInputsTest.seeds(), new ValueInputsTest()::isTakenAsWrittenOrReported);
            case READER -> new Target(ReaderInputsTest.seeds(), new ReaderInputsTest()::isReportedOrCompiles);
            case FORWARDED ->
                new Target(ForwardedInputsTest.seeds(), new ForwardedInputsTest()::aClientCannotChooseItsAddress);
            case UPSTREAM -> new Target(UpstreamInputsTest.seeds(), new UpstreamInputsTest()::aWaitIsPositiveOrAbsent);
            case BODY ->
                new Target(RequestBodyTest.seeds(), new RequestBodyTest()::anyTextIsReadAsJacksonReadsItHoweverItIsCut);
            case USAGE ->
                new Target(ResponseMeterTest.seeds(), new ResponseMeterTest()::anyTextReportsTheSameHoweverItIsCut);
            case USAGE_OPTION ->
                new Target(
                        List.of("{\"stream\":true}", "{\"stream\":true,\"stream_options\":{\"include_usage\":false}}"),
                        UsageOptionTest::anEditedBodyNeedsNoOtherEdit);
            case PRICES -> new Target(List.of(PriceFileTest.FILE), PriceFileTest::isRefusedOrHasNoNegativePrice);
            case QUESTION ->
                new Target(
                        DescribedRequestInputsTest.seeds(),
                        new DescribedRequestInputsTest()::anOperatorsTextIsAnsweredOrABadRequest);
        };
    }

    static Stream<Arguments> seeds() {
        return Stream.of(Parser.values())
                .flatMap(parser -> target(parser).seeds().stream().map(seed -> Arguments.of(parser, seed)));
    }

    @MethodSource("seeds")
    @FuzzTest
    void noInputBreaksAParser(@NotNull Parser parser, @NotNull String text) {
        target(parser).check().accept(text);
    }
}
