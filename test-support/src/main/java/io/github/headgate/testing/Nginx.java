package io.github.headgate.testing;

import java.nio.file.Path;
import java.util.List;

/** A real nginx on a free port. */
public record Nginx(Process process, String uri) implements AutoCloseable {
    /** An upstream that costs as little as one can. */
    public static Nginx start() {
        return start("return 200 ok;");
    }

    /** With these directives in its server block. */
    public static Nginx start(String directives) {
        int port = Ports.free();
        Path file = Programs.scratchFile("nginx.conf", """
            daemon off; master_process off; pid nginx.pid;
            events { worker_connections 4096; }
            http {
              access_log off; keepalive_requests 1000000000; keepalive_timeout 1h;
              client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
              server { listen 127.0.0.1:%d; %s }
            }
            """.formatted(port, directives));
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
