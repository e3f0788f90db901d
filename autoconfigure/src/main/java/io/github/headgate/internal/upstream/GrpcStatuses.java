package io.github.headgate.internal.upstream;

import io.github.headgate.internal.exchange.UpstreamAnswer;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** gRPC answers HTTP 200 whatever happened, and gives its own status in the headers or, more often, in the trailers. */
final class GrpcStatuses {

    static final String HEADER = "grpc-status";

    /** By gRPC code, the HTTP status that {@code google.rpc.Code} gives for it. */
    private static final int[] AS_HTTP = {
        200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401
    };

    private GrpcStatuses() {}

    /** gRPC-Web keeps its trailers inside the body, where they are not read. */
    static boolean comesInTrailers(UpstreamAnswer response) {
        String type =
                String.valueOf(response.headers().get(HttpHeaders.CONTENT_TYPE)).toLowerCase(Locale.ROOT);
        return response.status() == 200
                && type.startsWith("application/grpc")
                && !type.startsWith("application/grpc-web")
                && !response.headers().contains(HEADER);
    }

    /** The HTTP status that a response amounts to. A code that gRPC does not define is its UNKNOWN. */
    static int asHttp(int httpStatus, @Nullable String grpcStatus) {
        if (httpStatus != 200 || grpcStatus == null) {
            return httpStatus;
        }
        int code = grpcStatus.strip().matches("\\d{1,2}") ? Integer.parseInt(grpcStatus.strip()) : AS_HTTP.length;
        return code < AS_HTTP.length ? AS_HTTP[code] : 500;
    }
}
