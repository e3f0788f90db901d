package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.HttpValueParsers;
import io.github.headgate.internal.binding.PropertyEntry;
import io.github.headgate.internal.binding.RelaxedNames;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.binding.ValueParsers;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads lists of selectors. */
record SelectorReader(Set<String> keyResolverBeans) {

    private static final List<String> FORMS = Stream.concat(
                    Stream.of(Selector.Kind.values()).map(Selector.Kind::label), Stream.of("consumer"))
            .toList();

    List<Selector> read(ConfigNode list) {
        List<Selector> selectors = ValueParsers.each(list, this::selector);
        if (selectors.size() > RateRule.MAX_SELECTORS) {
            list.reject("Use at most " + RateRule.MAX_SELECTORS + " selectors.");
        }
        return selectors;
    }

    @Nullable
    Selector selector(ConfigNode item, String... otherWords) {
        String text = textOf(item);
        if (text == null) {
            return null;
        }
        String[] parts = text.split("\\s*:\\s*", 2);
        String name = parts.length == 2 ? parts[1] : "";
        String form = RelaxedNames.relaxed(parts[0]);
        if (form.equals("cookie")) {
            return cookie(item, name);
        } else if (form.equals("body")) {
            return body(item, name);
        }
        Selector.Kind kind = Stream.of(Selector.Kind.values())
                .filter(each -> RelaxedNames.relaxed(each.name()).equals(form.equals("consumer") ? "credential" : form))
                .findFirst()
                .orElse(null);
        if (kind == null) {
            List<String> words =
                    Stream.concat(Stream.of(otherWords), FORMS.stream()).toList();
            item.reject("There is no such selector. " + SpellingSuggestions.suggest(parts[0], words));
        } else if (kind.takesName() == name.isEmpty()) {
            item.reject("Write " + kind.label() + (kind.takesName() ? ":NAME." : " alone: it takes no name."));
        } else if (kind == Selector.Kind.HEADER ? !HttpValueParsers.isHeaderName(name) : name.contains(",")) {
            item.reject("Write one name after the colon, and each selector as an item of its own.");
        } else if (kind == Selector.Kind.RESOLVER && !keyResolverBeans.contains(name)) {
            item.reject("No KeyResolver bean has this name. " + SpellingSuggestions.suggest(name, keyResolverBeans));
        } else {
            return new Selector(kind, name);
        }
        return null;
    }

    private static @Nullable Selector body(ConfigNode item, String path) {
        if (!HttpValueParsers.isFieldPath(path)) {
            item.reject("Write body:FIELD, such as body:model. Dots reach inside, as in body:user.email.");
            return null;
        }
        return new Selector(Selector.Kind.BODY, path);
    }

    private static @Nullable Selector cookie(ConfigNode item, String name) {
        if (!HttpValueParsers.isHeaderName(name)) {
            item.reject("Write cookie:NAME, with one name that has no spaces.");
            return null;
        }
        return new Selector(Selector.Kind.COOKIE, name);
    }

    /** With a space after its colon, {@code header: X-Tenant} is a map to YAML. */
    private static @Nullable String textOf(ConfigNode item) {
        if (item.entries().size() == 1 && item.entries().get(0).path().size() == 1) {
            PropertyEntry entry = item.entries().get(0);
            return entry.name(1, "") + ":"
                    + Objects.requireNonNullElse(
                            new ConfigNode(item.context(), item.property(), List.of(entry.below(1))).text(), "");
        }
        return item.text();
    }
}
