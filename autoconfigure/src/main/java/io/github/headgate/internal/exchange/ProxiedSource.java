package io.github.headgate.internal.exchange;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.util.AttributeKey;
import java.net.InetSocketAddress;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.netty.NettyPipeline;
import reactor.netty.http.server.HttpServer;

/**
 * The client that a PROXY protocol header names. The Reactor Netty of Spring Boot 3.5 moves it into the remote address,
 * where a forwarded header may replace it, so there this handler keeps a copy.
 */
public final class ProxiedSource extends ChannelInboundHandlerAdapter {

    /** Reactor Netty has no public accessor for it. */
    private static final AttributeKey<InetSocketAddress> ORIGINAL =
            AttributeKey.valueOf("remoteAddressFromProxyProtocol");

    private static final AttributeKey<InetSocketAddress> COPY = AttributeKey.valueOf(ProxiedSource.class, "copy");

    private ProxiedSource() {}

    public static HttpServer keptBy(HttpServer server) {
        return server.doOnChannelInit((observer, channel, remote) -> addTo(channel.pipeline()));
    }

    /** Where the protocol is optional, the reader is put after the decoder only once a header has come. */
    private static void addTo(ChannelPipeline pipeline) {
        Stream.of(NettyPipeline.ProxyProtocolReader, NettyPipeline.ProxyProtocolDecoder)
                .filter(name -> pipeline.get(name) != null)
                .findFirst()
                .ifPresent(name -> pipeline.addAfter(name, null, new ProxiedSource()));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        context.channel().attr(COPY).set(context.channel().attr(ORIGINAL).get());
        context.pipeline().remove(this);
        context.fireChannelRead(message);
    }

    /** Null if the connection began with no such header. */
    static @Nullable InetSocketAddress of(Channel connection) {
        AttributeKey<InetSocketAddress> key = connection.hasAttr(COPY) ? COPY : ORIGINAL;
        return connection.hasAttr(key) ? connection.attr(key).get() : null;
    }
}
