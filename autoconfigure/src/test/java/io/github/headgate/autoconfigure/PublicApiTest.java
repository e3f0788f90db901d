package io.github.headgate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.github.headgate.core.policy.Ticker;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whatever is public outside the {@code internal} packages must keep working once released, so none gets in unseen. */
class PublicApiTest {

    private static final String ROOT = "io.github.headgate.";
    private static final Path LISTED = Path.of("src/test/resources/public-api.txt");
    private static final Path FOUND = Path.of("target/public-api.txt");
    private static final String MARK = "<b>Application API.</b>";
    private static final Pattern DOCUMENTED_TYPE = Pattern.compile("(?m)^\\| `(io\\.github\\.headgate\\.[\\w.]+)` \\|");

    /** Every object has these, so declaring one adds nothing to the API. */
    private static final Set<String> OBJECT_METHODS = Set.of("equals(Object)", "hashCode()", "toString()");

    @Test
    void everyPublicSignatureIsListed() throws IOException {
        Set<String> found =
                publicTypes().flatMap(PublicApiTest::signatures).collect(Collectors.toCollection(TreeSet::new));
        Files.write(FOUND, found);
        List<String> listed = Files.readAllLines(LISTED);

        assertThat(found.stream().filter(signature -> !listed.contains(signature)))
                .as(
                        "New public signatures. Make them package-private or internal, or else copy %s to %s",
                        FOUND, LISTED)
                .isEmpty();
        assertThat(listed.stream().filter(signature -> !found.contains(signature)))
                .as("Listed signatures that are gone. A released one must stay")
                .isEmpty();
    }

    @Test
    void theTypesMarkedForApplicationsAreThoseInTheDocs() throws IOException {
        List<String> documented = DOCUMENTED_TYPE
                .matcher(Files.readString(Path.of("../docs/api.md")))
                .results()
                .map(row -> row.group(1))
                .toList();

        assertThat(markedTypes()).isNotEmpty().containsExactlyInAnyOrderElementsOf(documented);
        assertThat(publicTypes().map(Class::getName)).containsAll(documented);
    }

    private static List<String> markedTypes() throws IOException {
        List<String> marked = new ArrayList<>();
        for (Path sources : List.of(Path.of("../core/src/main/java"), Path.of("src/main/java"))) {
            try (Stream<Path> files = Files.walk(sources)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    if (Files.readString(file).contains(MARK)) {
                        marked.add(sources.relativize(file)
                                .toString()
                                .replace(".java", "")
                                .replaceAll("[/\\\\]", "."));
                    }
                }
            }
        }
        return marked;
    }

    /** Those of both jars. */
    private static Stream<Class<?>> publicTypes() {
        return Stream.of(Ticker.class, HeadgateAutoConfiguration.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .flatMap(location -> new ClassFileImporter().importUrl(location).stream())
                .<Class<?>>map(JavaClass::reflect)
                .filter(PublicApiTest::isApi);
    }

    private static boolean isApi(Class<?> type) {
        return isVisible(type.getModifiers())
                && !type.isSynthetic()
                && !type.getName().contains(".internal.")
                && (type.getEnclosingClass() == null || isApi(type.getEnclosingClass()));
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    /** A line for the type, one for each supertype that is not internal, and one for each member. */
    private static Stream<String> signatures(Class<?> type) {
        Stream<String> supertypes = Stream.concat(
                        Stream.<Class<?>>ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .filter(supertype -> supertype != Object.class && isApi(supertype))
                .map(supertype -> " is a " + nameOf(supertype));
        Stream<String> members = Stream.<Member[]>of(
                        type.getDeclaredConstructors(), type.getDeclaredMethods(), type.getDeclaredFields())
                .flatMap(Stream::of)
                .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
                .filter(member -> !(member instanceof Method method
                        && OBJECT_METHODS.contains(method.getName() + parametersOf(method))))
                .map(member -> (Modifier.isStatic(member.getModifiers()) ? " static " : " ") + describe(member));
        return Stream.concat(Stream.of(""), Stream.concat(supertypes, members)).map(line -> nameOf(type) + line);
    }

    private static String describe(Member member) {
        if (member instanceof Field field) {
            return field.getName() + ": " + nameOf(field.getGenericType());
        }
        if (member instanceof Method method) {
            return method.getName() + parametersOf(method) + ": " + nameOf(method.getGenericReturnType());
        }
        return "new" + parametersOf((Executable) member);
    }

    private static String parametersOf(Executable executable) {
        return Stream.of(executable.getGenericParameterTypes())
                .map(PublicApiTest::nameOf)
                .collect(Collectors.joining(", ", "(", ")"));
    }

    private static String nameOf(Type type) {
        return type.getTypeName().replace(ROOT, "").replaceAll("\\bjava\\.(lang|util|time)\\.(?=[A-Z])", "");
    }
}
