package io.github.headgate.core.internal.admission;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Why a request is refused. */
public enum Reason {
    BANNED(Group.BAN),
    /** The request's consumer must be known, and the directory could not be asked. */
    DIRECTORY_UNREACHABLE(Group.DIRECTORY),
    /** A policy needs its body, which is malformed or ambiguous. */
    BAD_BODY(Group.BODY),
    BODY_TOO_LARGE(Group.BODY),
    BODY_TOO_SLOW(Group.BODY),
    /** The bodies of other requests have used up the memory for them. */
    NO_ROOM_FOR_BODY(Group.BODY),
    /** Its prompt alone is larger than a budget. */
    NEVER_FITS(Group.BODY),
    /** A budget in money has no price for its model. */
    NO_PRICE(Group.BODY),
    /** A budget could not learn what it has cost. */
    UNMETERED(Group.BODY),
    OVER_RATE(Group.CLIENT_LIMIT),
    OVER_QUOTA(Group.CLIENT_LIMIT),
    OVER_IN_FLIGHT(Group.CLIENT_LIMIT),
    /** The shared store is unreachable, and {@code on-failure} is {@code deny}. */
    STORE_UNREACHABLE(Group.STORE),
    /** A policy has {@code require-consumer}, and the request has none. */
    NO_CONSUMER(Group.CONSUMER),
    /** It has logged in, but as nobody whom the file or the directory knows. */
    UNKNOWN_CONSUMER(Group.CONSUMER),
    /** Over a concurrency limit. */
    SHED(Group.GATEWAY),
    /** The gateway is shutting down before the request's wait would end. */
    STOPPING(Group.GATEWAY);

    /** A request with several reasons is told those of the first group, which say best what it can do. */
    enum Group {
        BAN,
        DIRECTORY,
        BODY,
        CLIENT_LIMIT,
        STORE,
        CONSUMER,
        GATEWAY
    }

    final Group group;

    Reason(Group group) {
        this.group = group;
    }

    /** As operators and SDKs are told it, such as {@code over_rate}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Whether it is for what the client did, and not for the state of the gateway or the upstream. */
    public boolean blamesClient() {
        return switch (group) {
            case BAN, CLIENT_LIMIT, CONSUMER -> true;
            case BODY -> this != NO_ROOM_FOR_BODY;
            case DIRECTORY, STORE, GATEWAY -> false;
        };
    }

    /** Whether the same request would be refused again, however long its client waited. */
    public boolean isFinal() {
        return group == Group.CONSUMER || (group == Group.BODY && this != BODY_TOO_SLOW && this != NO_ROOM_FOR_BODY);
    }

    static boolean isWantOfConsumer(@Nullable Reason reason) {
        return reason != null && reason.group == Group.CONSUMER;
    }
}
