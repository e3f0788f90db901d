package io.github.headgate.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;

public class DescribedRequestInputsTest {

    public static List<String> seeds() {
        return List.of("/a/b;c=d?q=1", "/%", "?q=%zz", "http://[", "2001:db8::/64", "a=b, c,=", "/{a}");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    public void anOperatorsTextIsAnsweredOrABadRequest(String text) {
        List<Consumer<DescribedRequest>> uses = List.of(
                DescribedRequest::identity,
                DescribedRequest::clientAddress,
                DescribedRequest::method,
                DescribedRequest::path,
                question -> question.header("a"),
                question -> question.query("q"));

        for (Consumer<DescribedRequest> use : uses) {
            Throwable thrown = catchThrowable(
                    () -> use.accept(new DescribedRequest(text, text, text, text, text, text, text, text)));
            if (thrown != null) {
                assertThat(thrown).isInstanceOf(InvalidEndpointRequestException.class);
            }
        }
    }

    @Test
    void readsValuesAsARealRequestWouldGiveThem() {
        DescribedRequest question = new DescribedRequest(null, null, null, null, "/a?q=x%20y+z", null, null, "A, B");

        assertThat(question.query("q")).isEqualTo("x y z");
        assertThat(question.identity().authorities()).containsExactlyInAnyOrder("A", "B");
    }
}
