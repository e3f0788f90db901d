package io.github.headgate.autoconfigure;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class PackageRulesTest {

    private static final String ROOT = "io.github.headgate.";
    private static final JavaClasses PRODUCT = new ClassFileImporter().importPath("target/classes");

    private static final Map<String, List<String>> MAY_USE = Map.of(
            "spi",
            List.of("core"),
            "config",
            List.of("internal.settings", "internal.binding", "core.policy"),
            "internal.binding",
            List.of("config", "core.policy"),
            "internal.settings",
            List.of("internal.binding", "config", "core.policy"),
            "client",
            List.of("config", "spi", "core"),
            "gateway",
            List.of("client", "config", "spi", "core"),
            "redis",
            List.of("core"),
            "actuate",
            List.of("gateway", "client", "config", "spi", "core"),
            "autoconfigure",
            List.of("internal.settings", "actuate", "redis", "gateway", "client", "config", "spi", "core"));

    private static String[] patterns(Stream<String> packages) {
        return packages.map(name -> ROOT + name + "..").toArray(String[]::new);
    }

    static Set<String> packages() {
        return MAY_USE.keySet();
    }

    @ParameterizedTest
    @MethodSource("packages")
    void aPackageUsesOnlyWhatItMay(String name) {
        DescribedPredicate<JavaClass> forbidden = JavaClass.Predicates.resideInAPackage(ROOT + ".")
                .and(JavaClass.Predicates.resideOutsideOfPackages(
                        patterns(Stream.concat(Stream.of(name), MAY_USE.get(name).stream()))));

        noClasses()
                .that()
                .resideInAPackage(ROOT + name + "..")
                .should()
                .dependOnClassesThat(forbidden)
                .check(PRODUCT);
    }

    @Test
    void everyPackageHasARule() {
        classes().should().resideInAnyPackage(patterns(packages().stream())).check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "io.lettuce.., redis",
        "org.springframework.data.., redis",
        "org.springframework.boot.actuate.., actuate",
        "org.springframework.security.., client"
    })
    void anOptionalDependencyStaysInItsPackage(String dependency, String home) {
        noClasses()
                .that()
                .resideOutsideOfPackages(patterns(Stream.of(home, "autoconfigure")))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(dependency)
                .check(PRODUCT);
    }
}
