package io.github.headgate.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Where the actuator's endpoints are, if the application has any. */
final class ActuatorPaths {

    private static final String ACTUATOR =
            "org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType";

    private ActuatorPaths() {}

    static List<String> onMainPort(ApplicationContext context) {
        return ClassUtils.isPresent(ACTUATOR, context.getClassLoader()) ? Present.onMainPort(context) : List.of();
    }

    private static final class Present {

        static List<String> onMainPort(ApplicationContext context) {
            PathMappedEndpoints endpoints =
                    context.getBeanProvider(PathMappedEndpoints.class).getIfAvailable();
            if (endpoints == null || ManagementPortType.get(context.getEnvironment()) != ManagementPortType.SAME) {
                return List.of();
            }
            List<String> paths = new ArrayList<>();
            paths.add(Objects.requireNonNullElse(endpoints.getBasePath(), ""));
            endpoints.getAllPaths().forEach(path -> paths.addAll(List.of(path, path + "/")));
            return List.copyOf(paths);
        }
    }
}
