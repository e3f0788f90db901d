package io.github.headgate.benchmarks.load;

import io.github.headgate.testing.Ports;
import io.github.headgate.testing.Programs;
import java.nio.file.Path;
import java.util.List;

/** An upstream that costs as little as one can. */
record Nginx(Process process, String uri) implements AutoCloseable {
    static Nginx start() {
        int port = Ports.free();
        Path file = Programs.scratchFile("nginx.conf", """
            daemon off; master_process off; pid nginx.pid;
            events { worker_connections 4096; }
            http {
              access_log off; keepalive_requests 1000000000; keepalive_timeout 1h;
              client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
              server { listen 127.0.0.1:%d; return 200 ok; }
            }
            """.formatted(port));
        Process process = Programs.start(
                List.of(
                        Programs.need("nginx").toString(),
                        "-e",
                        "stderr",
                        "-p",
                        file.resolveSibling("").toString(),
                        "-c",
                        file.toString()),
                file.resolveSibling("nginx.log"));
        Programs.until("nginx listens", () -> Ports.isOpen(port));
        return new Nginx(process, "http://127.0.0.1:" + port);
    }

    @Override
    public void close() {
        process.destroy();
    }
}
