package io.github.headgate.autoconfigure;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.spi.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfiguration;

/** The rules that docs/architecture.md and docs/api.md state, over the classes of the starter's three jars. */
class PackageRulesTest {

    private static final String ROOT = "io.github.headgate.";
    private static final String MARK = "<b>Application API.</b>";
    private static final Pattern DOCUMENTED_TYPE = Pattern.compile("(?m)^\\| `(io\\.github\\.headgate\\.[\\w.]+)` \\|");
    private static final String[] SERVERS = {
        "org.springframework.cloud..", "reactor.netty.http.server..", "jakarta.servlet.."
    };

    private static final JavaClasses PRODUCT = jarsOf(Ticker.class, Verdict.class, HeadgateAutoConfiguration.class);

    private static JavaClasses jarsOf(Class<?>... types) {
        return new ClassFileImporter()
                .importUrls(Stream.of(types)
                        .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                        .toList());
    }

    private static String[] packages(String names) {
        return Stream.of(names.split(" ")).map(name -> ROOT + name + "..").toArray(String[]::new);
    }

    private static List<String> documentedTypes() throws IOException {
        return DOCUMENTED_TYPE
                .matcher(Files.readString(Path.of("../docs/api.md")))
                .results()
                .map(row -> row.group(1))
                .toList();
    }

    @Test
    void theRuntimeKnowsNoGatewayAndNoServer() {
        noClasses().should().dependOnClassesThat().resideInAnyPackage(SERVERS).check(jarsOf(Verdict.class));
    }

    @Test
    void settingsAndIdentityKnowNoExchange() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("internal.identity internal.settings internal.binding"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "reactor.netty..",
                        "io.netty.channel..",
                        "org.springframework.web.server..",
                        "org.springframework.http.server.reactive..")
                .check(PRODUCT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"core.internal", "internal", "internal.endpoint"})
    void internalPackagesHaveNoCycle(String parent) {
        slices().matching(ROOT + parent + ".(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "autoconfigure, autoconfigure",
        "internal.actuate, internal.actuate autoconfigure",
        "internal.endpoint, internal.endpoint internal.actuate autoconfigure",
        "internal.redis, internal.redis autoconfigure",
        "internal.gateway, internal.gateway internal.migration autoconfigure",
        "internal.mvc, internal.mvc autoconfigure",
        "internal.webflux, internal.webflux internal.gateway autoconfigure",
        "internal.servlet, internal.servlet internal.mvc internal.actuate autoconfigure"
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
        "io.lettuce.., internal.redis",
        "org.springframework.data.., internal.redis",
        "org.springframework.boot.actuate.., internal.actuate",
        "org.springframework.security.., internal.identity",
        "org.springframework.cloud.gateway.server.mvc.., internal.mvc",
        "org.springframework.web.servlet.., internal.servlet internal.mvc",
        "org.apache.catalina.., internal.servlet"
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
    void onlyTheDocumentedTypesAndTheAutoConfigurationsArePublicOutsideInternalPackages() throws IOException {
        assertThat(PRODUCT.stream()
                        .filter(type ->
                                type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
                        .filter(type -> !type.isAnnotatedWith(AutoConfiguration.class))
                        .map(JavaClass::getName)
                        .filter(name -> !name.contains(".internal.")))
                .containsExactlyInAnyOrderElementsOf(documentedTypes());
    }

    @Test
    void theTypesMarkedForApplicationsAreTheDocumentedOnes() throws IOException {
        List<String> marked = new ArrayList<>();
        for (String module : List.of("core", "runtime", "autoconfigure")) {
            Path sources = Path.of("..", module, "src/main/java");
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

        assertThat(marked).isNotEmpty().containsExactlyInAnyOrderElementsOf(documentedTypes());
    }
}
