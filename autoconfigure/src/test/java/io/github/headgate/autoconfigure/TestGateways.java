package io.github.headgate.autoconfigure;

import io.github.headgate.testing.Programs;
import jakarta.servlet.Servlet;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/** Starts real gateways on free ports. */
final class TestGateways {

    private static final String SURROUNDINGS = """
            server: {port: 0, address: 127.0.0.1, shutdown: immediate}
            spring.main: {banner-mode: "off", web-application-type: reactive}
            spring.cloud.gateway.server.webmvc.enabled: false
            spring.cloud.compatibility-verifier.enabled: false
            logging.level.root: warn
            management.endpoints.web.exposure.include: headgate,configprops
            """;

    private TestGateways() {}

    static ConfigurableApplicationContext start(String yaml, ApplicationContextInitializer<?>... initializers) {
        return new SpringApplicationBuilder(Application.class)
                .properties("spring.config.location=file:"
                        + Programs.scratchFile("application.yml", yaml + "\n" + SURROUNDINGS))
                .initializers(initializers)
                .run();
    }

    static int portOf(ConfigurableApplicationContext context) {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    /** The whole response to a request that is sent exactly as written, from one of the loopback addresses. */
    static String exchange(int port, String from, String target, String... headers) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port, InetAddress.getAllByName(from)[0], 0)) {
            socket.setSoTimeout(20_000);
            String lines = Stream.of(headers).map(line -> line + "\r\n").collect(Collectors.joining());
            socket.getOutputStream()
                    .write(("GET " + target + " HTTP/1.1\r\nHost: gateway\r\nConnection: close\r\n" + lines + "\r\n")
                            .getBytes(StandardCharsets.UTF_8));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** A started Tomcat on a free port, with one servlet for every path. */
    static Tomcat tomcat(Servlet servlet) throws LifecycleException {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(
                Programs.scratchFile("tomcat", "").resolveSibling("base").toString());
        tomcat.setSilent(true);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        org.apache.catalina.Context root = tomcat.addContext("", null);
        Tomcat.addServlet(root, "only", servlet).setAsyncSupported(true);
        root.addServletMappingDecoded("/", "only");
        tomcat.start();
        return tomcat;
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {}
}
