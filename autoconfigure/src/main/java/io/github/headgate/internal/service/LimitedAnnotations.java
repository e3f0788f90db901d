package io.github.headgate.internal.service;

import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.binding.Mistake;
import io.github.headgate.spi.Limited;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.method.HandlerMethod;

/** Finds the uses of {@link Limited}. */
public final class LimitedAnnotations {

    private LimitedAnnotations() {}

    /** The method's own policies, and then those of its class. */
    static List<String> on(HandlerMethod handler) {
        return Stream.concat(policiesOf(handler.getMethod()), policiesOf(handler.getBeanType()))
                .distinct()
                .toList();
    }

    private static Stream<String> policiesOf(AnnotatedElement element) {
        return Stream.ofNullable(AnnotatedElementUtils.findMergedAnnotation(element, Limited.class))
                .flatMap(limited -> Stream.of(limited.value()));
    }

    /**
     * The policies that the application's beans name, each with one place that does. It makes no bean.
     *
     * @throws InvalidConfigurationException for an annotation that no request would meet
     */
    public static Map<String, String> in(ListableBeanFactory beans) {
        Map<String, String> places = new TreeMap<>();
        List<Mistake> mistakes = new ArrayList<>();
        for (String name : beans.getBeanDefinitionNames()) {
            Class<?> declared = beans.getType(name, false);
            if (declared == null
                    || declared.getName().startsWith("org.springframework.")
                    || name.startsWith("headgate")) {
                continue;
            }
            Class<?> type = ClassUtils.getUserClass(declared);
            boolean controller = AnnotatedElementUtils.hasAnnotation(type, Controller.class);
            BiConsumer<AnnotatedElement, String> note =
                    (element, place) -> policiesOf(element).forEach(policy -> {
                        places.putIfAbsent(policy, place);
                        if (!controller
                                || (element instanceof Method
                                        && !AnnotatedElementUtils.hasAnnotation(element, RequestMapping.class))) {
                            mistakes.add(new Mistake(
                                    "@Limited on " + place,
                                    policy,
                                    "No request meets this. Put it on a controller, or on one of its mapped methods.",
                                    null));
                        }
                    });
            note.accept(type, type.getName());
            methodsOf(type).forEach(method -> note.accept(method, type.getName() + "." + method.getName()));
        }
        if (!mistakes.isEmpty()) {
            throw new InvalidConfigurationException(mistakes);
        }
        return places;
    }

    private static Stream<Method> methodsOf(Class<?> type) {
        try {
            return Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS));
        } catch (IllegalStateException unresolvable) {
            return Stream.empty(); // A library's bean may have methods for a class that is absent.
        }
    }
}
