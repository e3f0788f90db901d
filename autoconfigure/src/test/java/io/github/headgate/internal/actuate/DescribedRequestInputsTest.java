package io.github.headgate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.headgate.core.internal.override.Target;
import io.github.headgate.internal.endpoint.lookup.DescribedRequest;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import io.github.headgate.internal.identity.IpAddresses;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;

public class DescribedRequestInputsTest {

    public static List<String> seeds() {
        return List.of(
                "/a/b;c=d?q=1",
                "/%",
                "?q=%zz",
                "http://[",
                "2001:db8::/64",
                "a=b, c,=",
                "/{a}",
                "curl -sX",
                "curl 'a",
                "curl \\",
                "curl -H 'Cookie: a=b' \"http://h:1/\\\"\" $'\\''",
                "GET /a HTTP/1.1\r\nHost: h\r\n\r\nbody",
                ":path: /a",
                "::ffff:1.2.3.4/120");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    public void anOperatorsTextIsAnsweredOrABadRequest(String text) {
        for (String field : DescribedRequest.FIELDS) {
            Throwable thrown =
                    catchThrowable(() -> exchangeOf(field, text).getRequest().getCookies());

            if (thrown != null) {
                assertThat(thrown).isInstanceOf(BadRequestException.class);
            }
        }
        Target.Network network = IpAddresses.network(text, 64);
        if (network != null) {
            assertThat(IpAddresses.network(IpAddresses.text(network), 64)).isEqualTo(network);
        }
    }

    private static ServerWebExchange exchangeOf(String field, String text) {
        return DescribedExchange.of(DescribedRequest.of(Fields.of(field, text)), 8080, "");
    }

    @Test
    void readsValuesAsARealRequestWouldGiveThem() {
        assertThat(exchangeOf("path", "/a?q=x%20y+z ä")
                        .getRequest()
                        .getQueryParams()
                        .getFirst("q"))
                .isEqualTo("x y z ä");
        assertThat(DescribedRequest.of(Fields.of("authorities", "A, B"))
                        .identity()
                        .authorities())
                .containsExactlyInAnyOrder("A", "B");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "POST /orders/7?a=1 HTTP/1.1\r\nHost: api.example\r\nX-API-Key: se'cret\r\n\r\n{\"not\": \"a header\"}",
                "  post https://api.example/orders/7?a=1#part\nx-api-key :se'cret  \n",
                "> POST /orders/7?a=1 HTTP/2\n> Host: api.example\n> x-api-key: se'cret\n>\n",
                ":authority: api.example\n:method: POST\n:path: /orders/7?a=1\nx-api-key: se'cret",
                "curl 'https://api.example/orders/7?a=1' \\\n  -H $'x-api-key: se\\'cret' \\\r\n  --data-raw '{\"a\": 1}' --compressed",
                "$ curl -sXPOST -m 5 api.example/orders/7\\?a=1 -H\"X-API-Key: se'cret\" | jq .",
                "curl -sS -o /dev/null --request POST --url 'http://user:pw@api.example/orders/7?a=1' --header 'X-API-Key: se'\\''cret'"
            })
    void aPastedRequestIsReadInEachUsualForm(String pasted) {
        ServerHttpRequest request = exchangeOf("request", pasted).getRequest();

        assertThat(request.getMethod()).isEqualTo(HttpMethod.POST);
        assertThat(request.getURI()).hasToString("http://api.example/orders/7?a=1");
        assertThat(request.getHeaders().getFirst("X-API-Key")).isEqualTo("se'cret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        curl h/a -d a=1 --data-urlencode 'b=x@y z'  | /a         | a=1&b=x%40y+z
        curl h/a -F a=x@y --form-string b=@c        | /a         | a=x%40y&b=%40c
        curl -sG h/a -d a=1                         | /a?a=1     |
        curl 'h/a?a=1' --url-query 'b=x y'          | /a?a=1&b=x+y |
        curl h/a --json @body.json                  | /a         |
        curl h/a -F a=@photo.png                    | /a         |
        """)
    void curlsDataGoesWhereCurlWouldSendIt(String command, String target, String body) {
        assertThat(DescribedRequest.of(Fields.of("request", command)))
                .extracting(DescribedRequest::target, DescribedRequest::body)
                .containsExactly(target, body);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "secret",
                "GET /a\nsecret",
                "curl -H secret /a",
                "curl -H 'X: secret",
                "curl -u a:secret",
                "/a%secret"
            })
    void aRefusalDoesNotRepeatWhatWasPasted(String pasted) {
        assertThatThrownBy(() -> exchangeOf("request", pasted))
                .isInstanceOf(BadRequestException.class)
                .hasMessageNotContaining("secret");
    }
}
