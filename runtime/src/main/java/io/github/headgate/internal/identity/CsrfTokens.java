package io.github.headgate.internal.identity;

import java.util.Map;
import org.springframework.security.web.server.csrf.CsrfToken;
import reactor.core.publisher.Mono;

/** Finds Spring Security's CSRF token. The nested class keeps Spring Security optional. */
public final class CsrfTokens {

    private static final String ATTRIBUTE = "org.springframework.security.web.server.csrf.CsrfToken";

    private CsrfTokens() {}

    /** The header in which to send the token, and its value. Empty if CSRF protection is off. */
    public static Mono<Map.Entry<String, String>> in(Map<String, Object> exchangeAttributes) {
        return exchangeAttributes.get(ATTRIBUTE) instanceof Mono<?> token
                ? token.map(Security::headerOf)
                : Mono.empty();
    }

    private static final class Security {
        static Map.Entry<String, String> headerOf(Object token) {
            CsrfToken csrf = (CsrfToken) token;
            return Map.entry(csrf.getHeaderName(), csrf.getToken());
        }
    }
}
