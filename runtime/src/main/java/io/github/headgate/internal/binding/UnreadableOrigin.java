package io.github.headgate.internal.binding;

import org.springframework.boot.origin.Origin;

/**
 * The origin of an empty value whose file cannot be read here, as from a Config Server. Spring makes the same empty text of
 * {@code key:} and of {@code key: []}, so nobody can tell which was written.
 */
record UnreadableOrigin(String description) implements Origin {

    @Override
    public String toString() {
        return description;
    }
}
