package io.github.headgate.core;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;

@AnalyzeClasses(packages = "io.github.headgate.core", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {

    @ArchTest
    static final ArchRule NO_CYCLES =
            slices().matching("io.github.headgate.core.(**)").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule NO_FRAMEWORK = classes()
            .should()
            .onlyDependOnClassesThat()
            .resideInAnyPackage("io.github.headgate.core..", "java..", "org.jspecify..", "com.dynatrace.hash4j..");

    @ArchTest
    static final ArchRule ALL_TIME_COMES_FROM_THE_TICKER = noClasses()
            .that()
            .doNotHaveSimpleName("Ticker")
            .should()
            .accessTargetWhere(
                    describe(
                            "a clock is read",
                            access -> access.getTarget()
                                    .getFullName()
                                    .matches(
                                            "java\\.lang\\.System\\.(nanoTime|currentTimeMillis).*|java\\.time\\.\\w+\\.now.*")));
}
