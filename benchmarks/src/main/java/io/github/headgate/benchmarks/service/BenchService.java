package io.github.headgate.benchmarks.service;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A Tomcat service with three calls: one that does nothing, one that needs a pooled connection, and one that computes. */
@RestController
@EnableAutoConfiguration
@Import(PeerFilter.class)
public class BenchService {

    public static final int CONNECTIONS = 8;

    /** The jars that a service goes without. */
    public static final String LACKS = "webflux|reactor-netty|http-codec|spring-cloud|redis|lettuce";

    private final HikariDataSource pool = new HikariDataSource();

    BenchService() {
        pool.setJdbcUrl("jdbc:h2:mem:");
        pool.setMaximumPoolSize(CONNECTIONS);
    }

    public static void main(String[] args) {
        SpringApplication.run(BenchService.class, args);
    }

    @GetMapping("/api")
    String nothing() {
        return "ok";
    }

    /** It holds its connection for 200 ms, as it would while a database server works. */
    @GetMapping("/pool")
    String query() throws SQLException, InterruptedException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("SELECT 1");
            Thread.sleep(200);
            return "ok";
        }
    }

    /** A fixed amount of work, which takes some tens of milliseconds. */
    @GetMapping("/cpu")
    String compute() {
        long state = 1;
        for (int i = 0; i < 10_000_000; i++) {
            state ^= state << 13;
            state ^= state >>> 7;
            state ^= state << 17;
        }
        return Long.toString(state);
    }
}
