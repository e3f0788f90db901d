package io.github.headgate.internal.exchange;

import io.netty.handler.codec.http.cookie.ServerCookieDecoder;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpCookie;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.web.util.UriComponentsBuilder;

/** A request whose query and cookies are parsed here, because no reactive server stands behind it. */
public interface PlainRequest extends ServerHttpRequest {

    @Nullable
    String rawQuery();

    @Override
    default MultiValueMap<String, String> getQueryParams() {
        MultiValueMap<String, String> decoded = new LinkedMultiValueMap<>();
        UriComponentsBuilder.newInstance()
                .query(Objects.requireNonNullElse(rawQuery(), ""))
                .build()
                .getQueryParams()
                .forEach((name, values) ->
                        values.forEach(value -> decoded.add(decode(name), value == null ? null : decode(value))));
        return decoded;
    }

    private static String decode(String text) {
        return URLDecoder.decode(text, StandardCharsets.UTF_8);
    }

    @Override
    default MultiValueMap<String, HttpCookie> getCookies() {
        MultiValueMap<String, HttpCookie> cookies = new LinkedMultiValueMap<>();
        getHeaders().forEach((name, lines) -> {
            if (name.equalsIgnoreCase(HttpHeaders.COOKIE)) {
                lines.stream()
                        .flatMap(line -> ServerCookieDecoder.STRICT.decodeAll(line).stream())
                        .forEach(cookie -> cookies.add(cookie.name(), new HttpCookie(cookie.name(), cookie.value())));
            }
        });
        return cookies;
    }
}
