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
  <description>The one dependency that adds Headgate to a Spring Cloud Gateway</description>

  <properties>
    <module.name>io.github.headgate.starter</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.headgate</groupId>
      <artifactId>headgate-spring-boot-autoconfigure</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
