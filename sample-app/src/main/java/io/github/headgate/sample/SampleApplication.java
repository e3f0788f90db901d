package io.github.headgate.sample;

import java.io.IOException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Starts the demo. All that Headgate needs is in {@code application.yml}; the code here only puts on the show. */
@SpringBootApplication(proxyBeanMethods = false)
public class SampleApplication {

    public static void main(String[] args) {
        SpringApplication.run(SampleApplication.class, args);
    }

    @Bean
    TrafficGenerator traffic(@Value("${server.port}") int gatewayPort) {
        return new TrafficGenerator(gatewayPort);
    }

    @Bean
    DemoControlServer stage(
            @Value("${demo.port}") int port, @Value("${server.port}") int gatewayPort, TrafficGenerator traffic)
            throws IOException {
        return new DemoControlServer(port, gatewayPort, new DemoUpstream(), traffic);
    }

    @Bean
    ApplicationRunner opening(
            @Value("${demo.port}") int port,
            @Value("${server.port}") int gatewayPort,
            @Value("${demo.traffic}") TrafficGenerator.Kind kind,
            TrafficGenerator traffic) {
        return arguments -> {
            traffic.play(kind);
            System.out.printf(
                    "%n  Dashboard       http://localhost:%d/actuator/headgate%n  With controls   http://localhost:%d/%n%n",
                    gatewayPort, port);
        };
    }
}
