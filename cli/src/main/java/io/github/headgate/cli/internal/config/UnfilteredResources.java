package io.github.headgate.cli.internal.config;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.core.io.FileUrlResource;
import org.springframework.core.io.Resource;

/** Reads files as they are in a project, before Maven has filled in each {@code @name@}. Such a value is left blank. */
final class UnfilteredResources extends DefaultResourceLoader {

    private static final Pattern PLACEHOLDER = Pattern.compile("(?m)(uri: *+[\"']?)?(?<=^|[\\s=,\\[\"'])(@[\\w.-]++@)");

    private final Set<String> leftOut;

    /** @param leftOut is given each placeholder */
    UnfilteredResources(Set<String> leftOut) {
        this.leftOut = leftOut;
    }

    @Override
    public Resource getResource(String location) {
        Resource resource = super.getResource(location);
        if (!(resource instanceof FileUrlResource file)) {
            return resource;
        }
        return new FileUrlResource(file.getURL()) {
            @Override
            public InputStream getInputStream() throws IOException {
                // This character set changes no byte, whatever the file's own is.
                String text = file.getContentAsString(StandardCharsets.ISO_8859_1);
                return new ByteArrayInputStream(PLACEHOLDER
                        .matcher(text)
                        .replaceAll(found -> {
                            leftOut.add(found.group(2));
                            return found.group(1) == null ? "" : "$1no://op"; // A route cannot do without its URI.
                        })
                        .getBytes(StandardCharsets.ISO_8859_1));
            }
        };
    }
}
