package io.github.headgate.internal.settings;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * Marks a class as having the prefix {@code headgate}. Spring finds the prefix through this annotation, while the
 * processor that writes the IDE metadata does not, and so does not list its members as properties.
 */
@Retention(RetentionPolicy.RUNTIME)
@ConfigurationProperties("headgate")
public @interface HeadgatePrefix {}
