package io.github.headgate.internal.servlet;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.codec.multipart.Part;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.util.StreamUtils;
import org.springframework.util.StringUtils;
import reactor.core.publisher.Flux;

/** A form as the container has parsed it, which it does once for the filters, the handler and Headgate. */
final class ServletForms {

    private ServletForms() {}

    static MultiValueMap<String, String> fieldsOf(HttpServletRequest request) {
        MultiValueMap<String, String> fields = new LinkedMultiValueMap<>();
        if (!isMultipart(request)) {
            request.getParameterMap().forEach((name, values) -> fields.put(name, List.of(values)));
        }
        return fields;
    }

    static MultiValueMap<String, Part> partsOf(HttpServletRequest request) throws IOException, ServletException {
        MultiValueMap<String, Part> parts = new LinkedMultiValueMap<>();
        if (isMultipart(request)) {
            request.getParts().forEach(part -> parts.add(part.getName(), new ServletPart(part)));
        }
        return parts;
    }

    private static boolean isMultipart(HttpServletRequest request) {
        return StringUtils.startsWithIgnoreCase(request.getContentType(), "multipart/");
    }

    private record ServletPart(jakarta.servlet.http.Part part) implements Part {

        @Override
        public String name() {
            return part.getName();
        }

        @Override
        public HttpHeaders headers() {
            HttpHeaders headers = new HttpHeaders();
            part.getHeaderNames().forEach(name -> headers.put(name, List.copyOf(part.getHeaders(name))));
            return headers;
        }

        @Override
        public Flux<DataBuffer> content() {
            return DataBufferUtils.readInputStream(
                    part::getInputStream, DefaultDataBufferFactory.sharedInstance, StreamUtils.BUFFER_SIZE);
        }
    }
}
