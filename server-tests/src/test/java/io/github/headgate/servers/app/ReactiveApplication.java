package io.github.headgate.servers.app;

import io.github.headgate.spi.RejectionListener;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.ReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.web.server.SecurityWebFilterChain;
import reactor.core.publisher.Mono;

/** What the WebFlux gateway and the WebFlux service have in common: a login. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
public class ReactiveApplication {

    public static void main(String[] args) throws ClassNotFoundException {
        SpringApplication.run(new Class<?>[] {ReactiveApplication.class, Class.forName(args[0])}, args);
    }

    @Bean
    SecurityWebFilterChain security(ServerHttpSecurity http) {
        return http.csrf(csrf -> csrf.disable())
                .httpBasic(Customizer.withDefaults())
                .authorizeExchange(exchanges -> exchanges
                        .pathMatchers("/secure/**")
                        .authenticated()
                        .anyExchange()
                        .permitAll())
                .build();
    }

    @Bean
    ReactiveUserDetailsService users() {
        return name -> Mono.just(User.withUsername(name).password("{noop}right").build());
    }

    @Bean
    RejectionListener listener() {
        return (exchange, refusal) -> Mono.fromRunnable(() -> System.out.println("Heard of " + refusal.policy()
                + " for " + exchange.getRequest().getHeaders().getFirst("X-Key")));
    }
}
