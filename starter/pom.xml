<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.headgate</groupId>
    <artifactId>headgate-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headgate-spring-boot-starter</artifactId>
  <name>Headgate Starter</name>
  <description>The one dependency that adds Headgate to a Spring gateway or service</description>

  <properties>
    <module.name>io.github.headgate.starter</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.headgate</groupId>
      <artifactId>headgate-spring-boot-autoconfigure</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- A servlet application has neither. These are the versions of the oldest Spring Boot line, so that a build that
         takes the highest version keeps the application's own. -->
    <dependency>
      <groupId>io.projectreactor</groupId>
      <artifactId>reactor-core</artifactId>
      <version>3.7.19</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
      <version>4.1.135.Final</version>
    </dependency>
  </dependencies>
</project>
