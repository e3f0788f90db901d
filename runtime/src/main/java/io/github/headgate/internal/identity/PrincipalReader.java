package io.github.headgate.internal.identity;

import java.security.Principal;
import java.util.Map;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.oauth2.core.ClaimAccessor;
import org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal;
import org.springframework.util.ClassUtils;

/** Reads a principal. The nested classes keep Spring Security and its OAuth 2 part optional. */
public final class PrincipalReader {

    private static final boolean SECURITY = isPresent("org.springframework.security.core.Authentication");
    private static final boolean OAUTH2 = isPresent("org.springframework.security.oauth2.core.ClaimAccessor");

    private PrincipalReader() {}

    private static boolean isPresent(String type) {
        return ClassUtils.isPresent(type, PrincipalReader.class.getClassLoader());
    }

    public static Identity identify(Principal principal) {
        return SECURITY ? Security.identify(principal) : Identity.named(principal.getName());
    }

    private static final class Security {

        static Identity identify(Principal principal) {
            if (!(principal instanceof Authentication authentication)) {
                return Identity.named(principal.getName());
            }
            if (!authentication.isAuthenticated() || authentication instanceof AnonymousAuthenticationToken) {
                return Identity.ANONYMOUS;
            }
            return new Identity(
                    authentication.getName(),
                    AuthorityUtils.authorityListToSet(authentication.getAuthorities()),
                    OAUTH2 ? OAuth2.claims(authentication) : Map.of());
        }
    }

    private static final class OAuth2 {

        static Map<String, Object> claims(Authentication authentication) {
            if (authentication.getPrincipal() instanceof ClaimAccessor token) {
                return token.getClaims();
            }
            if (authentication.getPrincipal() instanceof OAuth2AuthenticatedPrincipal introspected) {
                return introspected.getAttributes();
            }
            // A converter that makes its own principal usually keeps the token as the credentials.
            return authentication.getCredentials() instanceof ClaimAccessor token ? token.getClaims() : Map.of();
        }
    }
}
