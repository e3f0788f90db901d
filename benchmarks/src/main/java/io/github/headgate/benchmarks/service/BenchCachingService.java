package io.github.headgate.benchmarks.service;

import org.springframework.boot.SpringApplication;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Import;

/** The same service with caching on, which Bucket4j's starter needs. */
@EnableCaching
@Import(BenchService.class)
public class BenchCachingService {

    public static void main(String[] args) {
        SpringApplication.run(BenchCachingService.class, args);
    }
}
