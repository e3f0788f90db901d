package io.github.headgate.client;

import io.github.headgate.internal.identity.IpAddresses;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * Reads IP addresses, never through DNS.
 *
 * @deprecated Headgate no longer calls it, and it was never meant for applications.
 */
@Deprecated
public final class Addresses {

    private Addresses() {}

    /** Takes an address with or without a port, brackets or a zone; null if the text is anything else. */
    public static @Nullable InetAddress parse(String text) {
        return IpAddresses.parse(text);
    }
}
