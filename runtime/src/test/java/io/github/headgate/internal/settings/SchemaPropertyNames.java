package io.github.headgate.internal.settings;

import io.github.headgate.internal.binding.RelaxedNames;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.stream.Stream;

/** Lists every property that the reader knows, with {@code NAME} for a map's key and {@code [0]} for a list's item. */
final class SchemaPropertyNames {

    private SchemaPropertyNames() {}

    static List<String> properties() {
        return under("headgate", SettingsSchema.class).toList();
    }

    private static Stream<String> under(String name, Type type) {
        if (type instanceof Class<?> block && block.isRecord()) {
            return Stream.of(block.getRecordComponents()).flatMap(field -> under(name, field));
        }
        if (type instanceof ParameterizedType container) {
            Type[] arguments = container.getActualTypeArguments();
            if (arguments[arguments.length - 1] instanceof Class<?> item && item.isRecord()) {
                return under(name + (arguments.length == 2 ? ".NAME" : "[0]"), item);
            }
        }
        return Stream.of(name);
    }

    private static Stream<String> under(String block, RecordComponent field) {
        return under(block + "." + RelaxedNames.dashed(field.getName()), field.getGenericType());
    }
}
