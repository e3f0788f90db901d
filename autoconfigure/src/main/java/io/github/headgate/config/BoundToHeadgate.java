package io.github.headgate.config;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * Lets an application still bind {@link HeadgateSchema}. Spring finds the prefix through this annotation, while the
 * processor that writes the IDE metadata does not, and so does not list every property a second time as deprecated.
 */
@Retention(RetentionPolicy.RUNTIME)
@ConfigurationProperties("headgate")
@interface BoundToHeadgate {}
