package io.github.headgate.autoconfigure;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.github.headgate.core.policy.Ticker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules that docs/architecture.md states, over the classes of both jars. */
class PackageRulesTest {

    private static final String ROOT = "io.github.headgate.";
    private static final int MOST_FILES_IN_A_PACKAGE = 20;

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importUrls(Stream.of(Ticker.class, HeadgateAutoConfiguration.class)
                    .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                    .toList());

    private static String[] packages(String names) {
        return Stream.of(names.split(" ")).map(name -> ROOT + name + "..").toArray(String[]::new);
    }

    @Test
    void thePipelineKnowsNoServer() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("core internal.identity internal.settings internal.binding"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "reactor.netty..",
                        "io.netty.channel..",
                        "org.springframework.cloud..",
                        "org.springframework.web.server..",
                        "org.springframework.http.server.reactive..")
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        packages(
                                "gateway internal.exchange internal.upstream internal.response internal.routing internal.generation"))
                .check(PRODUCT);
    }

    @Test
    void internalPackagesHaveNoCycle() {
        slices().matching(ROOT + "internal.(*)..").should().beFreeOfCycles().check(PRODUCT);
        slices().matching(ROOT + "core.internal.(*)..")
                .should()
                .beFreeOfCycles()
                .check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "autoconfigure, autoconfigure",
        "actuate, actuate autoconfigure",
        "redis, redis autoconfigure",
        "gateway, gateway actuate autoconfigure"
    })
    void anOuterPackageIsUsedOnlyFromFurtherOut(String outer, String users) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(users))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(outer))
                .check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "io.lettuce.., redis",
        "org.springframework.data.., redis",
        "org.springframework.boot.actuate.., actuate",
        "org.springframework.security.., internal.identity"
    })
    void anOptionalDependencyStaysInItsPackage(String dependency, String home) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(home + " autoconfigure"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(dependency)
                .check(PRODUCT);
    }

    @Test
    void noPackageIsAHeap() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(".."))) {
            Map<Path, Long> counts = files.filter(
                            file -> file.toString().matches("\\.\\.[/\\\\][\\w-]+[/\\\\]src[/\\\\].*\\.java"))
                    .collect(Collectors.groupingBy(Path::getParent, Collectors.counting()));

            assertThat(counts).isNotEmpty();
            counts.values().removeIf(count -> count <= MOST_FILES_IN_A_PACKAGE);
            assertThat(counts).isEmpty();
        }
    }
}
