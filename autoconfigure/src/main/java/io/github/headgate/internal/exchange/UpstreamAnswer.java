package io.github.headgate.internal.exchange;

import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpHeaders;

/** The status and the headers of one try, as the upstream sent them. */
public record UpstreamAnswer(int status, HttpHeaders headers) {

    /** With a copy of Spring's headers. */
    public static UpstreamAnswer of(int status, org.springframework.http.HttpHeaders springs) {
        HttpHeaders headers =
                DefaultHttpHeadersFactory.headersFactory().withValidation(false).newHeaders();
        springs.forEach(headers::add);
        return new UpstreamAnswer(status, headers);
    }
}
