package io.github.headgate.internal.gateway;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.ByteBufFlux;
import reactor.netty.Connection;
import reactor.netty.NettyInbound;
import reactor.netty.NettyOutbound;

/**
 * An upstream's connection whose body passes through an observer. The gateway and its filters read the body from the connection in
 * the exchange, so this is where it is still as the upstream sent it.
 *
 * @param closer runs its closing, now or later
 */
record ObservedConnection(Connection upstream, UnaryOperator<Flux<ByteBuf>> observer, Executor closer)
        implements Connection, NettyInbound {

    @Override
    public NettyInbound inbound() {
        return this;
    }

    @Override
    public ByteBufFlux receive() {
        return ByteBufFlux.fromInbound(
                observer.apply(upstream.inbound().receive()), channel().alloc());
    }

    @Override
    public Flux<?> receiveObject() {
        return upstream.inbound().receiveObject();
    }

    @Override
    public NettyInbound withConnection(Consumer<? super Connection> action) {
        action.accept(this);
        return this;
    }

    @Override
    public Channel channel() {
        return upstream.channel();
    }

    @Override
    public NettyOutbound outbound() {
        return upstream.outbound();
    }

    @Override
    public boolean isPersistent() {
        return upstream.isPersistent();
    }

    @Override
    public boolean isDisposed() {
        return upstream.isDisposed();
    }

    @Override
    public void dispose() {
        closer.execute(upstream::dispose);
    }

    @Override
    public Mono<Void> onDispose() {
        return upstream.onDispose();
    }

    @Override
    public Mono<Void> onTerminate() {
        return upstream.onTerminate();
    }
}
