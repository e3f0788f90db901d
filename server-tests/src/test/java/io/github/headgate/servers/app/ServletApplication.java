package io.github.headgate.servers.app;

import io.github.headgate.spi.servlet.RejectionListener;
import io.github.headgate.spi.servlet.Verdict;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.www.BasicAuthenticationFilter;
import org.springframework.web.filter.OncePerRequestFilter;

/** What the MVC gateway and the servlet service have in common: a login, and filters of their own. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
public class ServletApplication {

    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    public static void main(String[] args) throws ClassNotFoundException {
        SpringApplication.run(new Class<?>[] {ServletApplication.class, Class.forName(args[0])}, args);
    }

    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
        return http.csrf(csrf -> csrf.disable())
                .httpBasic(Customizer.withDefaults())
                .addFilterBefore(new TokenLogin(), BasicAuthenticationFilter.class)
                .authorizeHttpRequests(requests -> requests.requestMatchers("/secure/**")
                        .authenticated()
                        .anyRequest()
                        .permitAll())
                .build();
    }

    @Bean
    UserDetailsService users() {
        return name -> User.withUsername(name).password("{noop}right").build();
    }

    /** As most applications write one: it keeps the login on the thread alone. */
    private static final class TokenLogin extends OncePerRequestFilter {

        @Override
        protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
                throws ServletException, IOException {
            if (request.getHeader("X-Token") != null) {
                SecurityContextHolder.getContext()
                        .setAuthentication(UsernamePasswordAuthenticationToken.authenticated(
                                request.getHeader("X-Token"), null, List.of()));
            }
            chain.doFilter(request, response);
        }
    }

    /** Spring Boot leaves a plain filter out of every async dispatch. */
    @Bean
    Filter tenantFilter() {
        return (request, response, chain) -> {
            TENANT.set(((HttpServletRequest) request).getHeader("X-Tenant"));
            try {
                chain.doFilter(request, response);
            } finally {
                TENANT.remove();
            }
        };
    }

    @Bean
    RejectionListener listener() {
        return (request, refusal) ->
                System.out.println("Heard of " + refusal.policy() + " for " + request.getHeader("X-Key"));
    }

    @Bean
    ServletRegistrationBean<HttpServlet> otherServlet() {
        return new ServletRegistrationBean<>(
                new HttpServlet() {
                    @Override
                    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
                        response.getWriter()
                                .print(Verdict.of(request)
                                                .orElseThrow()
                                                .result()
                                                .label() + " " + TENANT.get());
                    }
                },
                "/other/*");
    }
}
