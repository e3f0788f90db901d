<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.headgate</groupId>
    <artifactId>headgate-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headgate-core</artifactId>
  <name>Headgate Core</name>
  <description>The rate, adaptive and concurrency algorithms, free of any framework</description>

  <properties>
    <module.name>io.github.headgate.core</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
    </dependency>
    <dependency>
      <groupId>com.dynatrace.hash4j</groupId>
      <artifactId>hash4j</artifactId>
      <version>${hash4j.version}</version>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit-junit6</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.lincheck</groupId>
      <artifactId>lincheck</artifactId>
      <version>3.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Other modules use the fixtures, and the Redis store runs the engine's contract and model tests too. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Mutation testing. -Dmutation.classes and -Dmutation.tests narrow it; the report is in target/pit-reports. -->
    <profile>
      <id>mutation</id>
      <properties>
        <skipTests>true</skipTests>
        <mutation.classes>io.github.headgate.core.*</mutation.classes>
        <mutation.tests>io.github.headgate.core.*</mutation.tests>
        <mutation.threads>2</mutation.threads>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
            <configuration>
              <skipTests>false</skipTests>
              <targetClasses>${mutation.classes}</targetClasses>
              <targetTests>${mutation.tests}</targetTests>
              <!-- Lincheck rewrites the same classes as PIT does, and ArchUnit reads them unmutated from disk. -->
              <excludedTestClasses>*RaceTest,*ArchitectureTest</excludedTestClasses>
              <mutationThreshold>90</mutationThreshold>
              <threads>${mutation.threads}</threads>
              <!-- Each mutant that survives runs the whole model test. -->
              <jvmArgs>-Dmodel.seeds=30</jvmArgs>
              <outputFormats>HTML,CSV</outputFormats>
            </configuration>
            <executions>
              <execution>
                <phase>test</phase>
                <goals>
                  <goal>mutationCoverage</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- With `mutation`: only the arithmetic of a window, and the classes that take and end every claim. -->
    <profile>
      <id>decision-only</id>
      <properties>
        <mutation.classes>*.table.Gcra,*.admission.Round,*.admission.Ledger,*.admission.Ticket,*.admission.Progress</mutation.classes>
        <mutation.tests>*.core.rate.*,*.core.admission.*,*.core.model.*,*.GcraTest</mutation.tests>
      </properties>
    </profile>
  </profiles>
</project>
