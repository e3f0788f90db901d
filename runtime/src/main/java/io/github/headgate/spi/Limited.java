package io.github.headgate.spi;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Attaches policies to a service's controller or to one of its methods, at the level of the route. A method meets its
 * own and those of its class. A name that no policy has stops start-up.
 *
 * <p><b>Application API.</b>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Limited {

    /** Names under {@code headgate.policies}. */
    String[] value();
}
