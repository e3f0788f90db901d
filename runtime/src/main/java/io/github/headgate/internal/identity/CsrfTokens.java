package io.github.headgate.internal.identity;

import java.util.Map;
import org.springframework.security.web.server.csrf.CsrfToken;
import reactor.core.publisher.Mono;

/** Finds Spring Security's CSRF token. The nested class keeps Spring Security optional. */
public final class CsrfTokens {

    public static final String SERVLET_ATTRIBUTE = "org.springframework.security.web.csrf.CsrfToken";

    private static final String ATTRIBUTE = "org.springframework.security.web.server.csrf.CsrfToken";

    private CsrfTokens() {}

    /** The header in which to send the token, and its value. Empty if CSRF protection is off. */
    public static Mono<Map.Entry<String, String>> in(Map<String, Object> exchangeAttributes) {
        Object inServlets = exchangeAttributes.get(SERVLET_ATTRIBUTE);
        if (inServlets != null) {
            return Mono.fromSupplier(() -> Security.servletHeaderOf(inServlets));
        }
        return exchangeAttributes.get(ATTRIBUTE) instanceof Mono<?> token
                ? token.map(Security::headerOf)
                : Mono.empty();
    }

    private static final class Security {
        static Map.Entry<String, String> servletHeaderOf(Object token) {
            var csrf = (org.springframework.security.web.csrf.CsrfToken) token;
            return Map.entry(csrf.getHeaderName(), csrf.getToken());
        }

        static Map.Entry<String, String> headerOf(Object token) {
            CsrfToken csrf = (CsrfToken) token;
            return Map.entry(csrf.getHeaderName(), csrf.getToken());
        }
    }
}
