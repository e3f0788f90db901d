package io.github.headgate.benchmarks.load;

import io.github.headgate.testing.Programs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Sends as fast as a gateway answers, on 32 connections. */
record Wrk(Path script) {
    static final int CONNECTIONS = 32;

    record Result(long requests, long refusals, long faults, double seconds) {}

    /** {@code client} is a Lua expression for {@code X-Client}, in which {@code n} counts the requests. A path that ends in a slash gets a random word added. */
    static Wrk naming(String client) {
        return sending("GET", client, "");
    }

    /** From a thousand clients. */
    static Wrk posting(String json) {
        return sending(
                "POST",
                "'client-' .. math.random(1000) .. '\\r\\nContent-Type: application/json\\r\\nContent-Length: "
                        + json.length() + "'",
                json);
    }

    private static Wrk sending(String method, String client, String body) {
        return new Wrk(Programs.scratchFile("clients.lua", """
            local n, head, varies = 0, nil, false
            function init(args)
              math.randomseed(tonumber(args[1]))
              head = '%s ' .. wrk.path
              varies = wrk.path:sub(-1) == '/'
            end
            function request()
              n = n + 1
              local word = varies and tostring(math.random(1e6)):gsub('.', function(digit) return string.char(digit:byte() + 49) end) or ''
              return head .. word .. ' HTTP/1.1\\r\\nHost: localhost\\r\\nX-Client: ' .. (%s) .. '\\r\\n\\r\\n%s'
            end
            function done(sum)
              local e = sum.errors
              print(sum.requests .. ' ' .. e.status .. ' ' .. (e.connect + e.read + e.write + e.timeout) .. ' ' .. sum.duration)
            end
            """.formatted(method, client, body)));
    }

    /** wrk's own duration is whole seconds, so an interrupt ends the run. */
    Result run(String url, Duration time) {
        return run(url, time, CONNECTIONS);
    }

    Result run(String url, Duration time, int connections) {
        String output = Programs.run(List.of(
                "timeout",
                "-s",
                "INT",
                Double.toString(time.toMillis() / 1e3),
                Programs.need("wrk").toString(),
                "-t1",
                "-c" + connections,
                "-d1h",
                "--timeout",
                "30s",
                "-s",
                script.toString(),
                url,
                "--",
                Integer.toString(ThreadLocalRandom.current().nextInt(1 << 30))));
        long[] figures = Stream.of(
                        output.substring(output.lastIndexOf('\n') + 1).split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
        return new Result(figures[0], figures[1], figures[2], figures[3] / 1e6);
    }
}
