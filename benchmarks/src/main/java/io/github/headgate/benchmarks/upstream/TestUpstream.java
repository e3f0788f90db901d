package io.github.headgate.benchmarks.upstream;

/** A service on a free loopback port. */
public interface TestUpstream extends AutoCloseable {

    String uri();

    @Override
    void close();
}
