package io.github.headgate.benchmarks.service;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;

/** An MVC gateway with nothing but the routes of its properties. */
@EnableAutoConfiguration
public class BenchMvcGateway {

    /** The jars that it goes without. */
    public static final String LACKS = "webflux|reactor-netty|http-codec|redis|lettuce|bucket4j";

    public static void main(String[] args) {
        SpringApplication.run(BenchMvcGateway.class, args);
    }
}
