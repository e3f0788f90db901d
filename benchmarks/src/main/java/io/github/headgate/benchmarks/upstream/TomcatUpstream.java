package io.github.headgate.benchmarks.upstream;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import com.zaxxer.hikari.HikariDataSource;
import io.github.headgate.testing.Programs;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.slf4j.LoggerFactory;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.support.GenericWebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;

/**
 * A Spring MVC service on Tomcat's default 200 threads, with a small HikariCP pool to an H2 database. A call holds its
 * connection for the {@code ms} of its query, as it would while a database server works.
 */
public final class TomcatUpstream implements TestUpstream {

    private static final java.util.logging.Logger TOMCAT_LOG =
            java.util.logging.Logger.getLogger("org.apache.catalina");

    private final HikariDataSource pool = new HikariDataSource();
    private final Tomcat tomcat = new Tomcat();

    /** Every call takes {@code slowdown} times as long as it asks for. */
    public TomcatUpstream(int connections, double slowdown) {
        this(connections, slowdown, 0);
    }

    private TomcatUpstream(int connections, double slowdown, int port) {
        pool.setJdbcUrl("jdbc:h2:mem:");
        pool.setMaximumPoolSize(connections);
        GenericWebApplicationContext beans = new GenericWebApplicationContext();
        beans.registerBean(Queries.class, () -> new Queries(pool, slowdown));
        tomcat.setBaseDir(
                Programs.scratchFile("tomcat", "").resolveSibling("base").toString());
        tomcat.setSilent(true);
        tomcat.setPort(port);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        org.apache.catalina.Context root = tomcat.addContext("", null);
        Tomcat.addServlet(root, "mvc", new DispatcherServlet(beans)).setLoadOnStartup(1);
        root.addServletMappingDecoded("/", "mvc");
        try {
            tomcat.start();
        } catch (LifecycleException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Serves with so many connections, on this port, until the process is ended. */
    public static void main(String[] args) {
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.ERROR);
        new TomcatUpstream(Integer.parseInt(args[0]), 1, Integer.parseInt(args[1]))
                .tomcat
                .getServer()
                .await();
    }

    @RestController
    public record Queries(DataSource pool, double slowdown) {

        @GetMapping("/**")
        public ResponseEntity<String> query(@RequestParam("ms") double millis) {
            try (java.sql.Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.execute("SELECT 1");
                WorkerPoolUpstream.work(millis * slowdown);
                return ResponseEntity.ok("ok");
            } catch (SQLException noConnection) {
                return ResponseEntity.internalServerError().build();
            }
        }
    }

    @Override
    public String uri() {
        return "http://127.0.0.1:" + tomcat.getConnector().getLocalPort();
    }

    @Override
    public void close() {
        TOMCAT_LOG.setLevel(
                java.util.logging.Level.SEVERE); // It would print the stack of every call that is still queued.
        pool.close();
        try {
            tomcat.stop();
            tomcat.destroy();
        } catch (LifecycleException e) {
            throw new IllegalStateException(e);
        }
    }
}
