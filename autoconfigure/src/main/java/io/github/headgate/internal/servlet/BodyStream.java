package io.github.headgate.internal.servlet;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/** A body that does not come straight from the container. It is opened at the first read, and always blocks. */
public final class BodyStream extends ServletInputStream {

    private final ServletRequest request;
    private final SingletonSupplier<InputStream> source;
    private boolean finished;

    public BodyStream(ServletRequest request, Supplier<InputStream> source) {
        this.request = request;
        this.source = SingletonSupplier.of(source);
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 1 ? one[0] & 0xFF : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        try {
            int read = finished ? -1 : source.obtain().read(bytes, offset, length);
            finished = read < 0;
            return read;
        } catch (ServletRequestView.BrokenOff broken) {
            throw broken.failure;
        }
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public boolean isReady() {
        return !finished;
    }

    @Override
    public void setReadListener(ReadListener listener) {
        request.getAsyncContext().start(() -> {
            try {
                listener.onDataAvailable();
                listener.onAllDataRead();
            } catch (IOException | RuntimeException failure) {
                listener.onError(failure);
            }
        });
    }
}
