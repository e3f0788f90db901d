package io.github.headgate.servers;

/** The applications under test, each with the jars that it goes without. */
enum Kind {
    WEBFLUX_GATEWAY(Jars.SERVLET),
    WEBFLUX_SERVICE(Jars.SERVLET, Jars.CLOUD),
    MVC_GATEWAY(Jars.REACTIVE, Jars.JETTY),
    MVC_SERVICE(Jars.REACTIVE, Jars.JETTY, Jars.CLOUD),
    MVC_GATEWAY_ON_JETTY(Jars.REACTIVE, Jars.TOMCAT),
    MVC_SERVICE_ON_JETTY(Jars.REACTIVE, Jars.TOMCAT, Jars.CLOUD),
    MVC_GATEWAY_ON_VIRTUAL_THREADS(Jars.REACTIVE, Jars.JETTY),
    MVC_SERVICE_ON_VIRTUAL_THREADS(Jars.REACTIVE, Jars.JETTY, Jars.CLOUD);

    private static final class Jars {
        static final String TOMCAT = "tomcat-embed-(core|websocket)|spring-boot-tomcat";
        static final String JETTY = "jetty|jakarta.websocket";
        static final String SERVLET = "mvc|servlet|" + TOMCAT + "|" + JETTY;
        static final String REACTIVE =
                "webflux|reactor-netty|reactor-resilience4j|resilience4j-reactor|gateway-server-\\d|http-codec|netty-codec-http[23]";
        static final String CLOUD = "spring-cloud|resilience4j";
    }

    final String lacks;

    Kind(String... lacks) {
        this.lacks = String.join("|", lacks);
    }

    boolean isGateway() {
        return name().contains("GATEWAY");
    }

    boolean isServlet() {
        return name().startsWith("MVC");
    }

    boolean isOnJetty() {
        return name().endsWith("JETTY");
    }

    boolean isVirtual() {
        return name().endsWith("VIRTUAL_THREADS");
    }
}
